//! Performance variables.

use std::ffi::c_int;

use serde::{Deserialize, Serialize};

use super::interface::{DESCRIPTION, NAME, Tools, call_tool, element_of, number};
use crate::error::{Error, Result};
use crate::mpi::comm::Comm;
use crate::mpi::element::{Class, Element};
use crate::mpi::ffi::{self, Text};

#[derive(Clone, Serialize, Deserialize)]
pub struct PerformanceVariable {
    pub name: String,
    pub description: String,
    /// It adds up over time, as opposed to showing a level.
    pub accumulates: bool,
    /// False unless it is a number of the whole library, or of a communicator.
    pub is_readable: bool,
}

struct Entry {
    variable: PerformanceVariable,
    index: c_int,
    element: Option<&'static Element>,
    is_continuous: bool,
}

impl Tools<'_> {
    pub fn performance_variables(self) -> Result<Vec<PerformanceVariable>> {
        Ok(self.entries()?.into_iter().map(|entry| entry.variable).collect())
    }

    fn entries(self) -> Result<Vec<Entry>> {
        let mut count = 0;
        // SAFETY: MPI writes one int.
        unsafe { call_tool!(MPI_T_pvar_get_num(&mut count))? };
        Ok((0..count).filter_map(|index| self.entry(index).ok()).collect())
    }

    fn entry(self, index: c_int) -> Result<Entry> {
        let (mut name, mut description) = (Text::new(NAME), Text::new(DESCRIPTION));
        let (mut class, mut binding, mut is_continuous) = (0, 0, 0);
        // SAFETY: each text has the room that is passed with it, and every other pointer is to one value.
        let (element, accumulates) = unsafe {
            let (mut datatype, mut enumeration) = (ffi::mpimark_BYTE, ffi::mpimark_T_ENUM_NULL);
            call_tool!(MPI_T_pvar_get_info(
                index,
                name.pointer(),
                &mut { NAME },
                &mut 0,
                &mut class,
                &mut datatype,
                &mut enumeration,
                description.pointer(),
                &mut { DESCRIPTION },
                &mut binding,
                &mut 0,
                &mut is_continuous,
                &mut 0
            ))?;
            let is_in_reach =
                [ffi::mpimark_T_BIND_NO_OBJECT, ffi::mpimark_T_BIND_MPI_COMM].contains(&binding);
            let sums = [
                ffi::mpimark_T_PVAR_CLASS_COUNTER,
                ffi::mpimark_T_PVAR_CLASS_AGGREGATE,
                ffi::mpimark_T_PVAR_CLASS_TIMER,
            ];
            (
                element_of(datatype).filter(|it| is_in_reach && it.class != Class::Character),
                sums.contains(&class),
            )
        };
        let (name, description) = (name.finish(), description.finish());
        let variable = PerformanceVariable { name, description, accumulates, is_readable: element.is_some() };
        Ok(Entry { variable, index, element, is_continuous: is_continuous != 0 })
    }
}

/// Performance variables that are being read. They must be freed before their communicator.
#[cfg_attr(not(has_mpi_t_pvar_read), allow(dead_code))]
pub struct Gauges {
    session: ffi::MPI_T_pvar_session,
    /// The library may keep the address of the handle.
    comm: Box<ffi::MPI_Comm>,
    each: Vec<Gauge>,
}

#[cfg_attr(not(has_mpi_t_pvar_read), allow(dead_code))]
struct Gauge {
    handle: ffi::MPI_T_pvar_handle,
    element: &'static Element,
    accumulates: bool,
    /// A word for each element, of which the library fills the first `len` bytes.
    words: Vec<u64>,
    len: usize,
}

impl Gauges {
    pub fn start(comm: &Comm, names: &[String]) -> Result<Self> {
        let entries = Tools::start(comm)?.entries()?;
        let find =
            |name: &String| match entries.iter().find(|entry| entry.variable.name.eq_ignore_ascii_case(name))
            {
                Some(entry @ Entry { element: Some(element), .. }) => Ok((entry, *element)),
                Some(_) => {
                    Err(Error::lacking(format!("{name} is no number of the library or of a communicator")))
                }
                None => Err(Error::lacking(format!(
                    "the library has no performance variable {name}; `mpimark hosts --verbose` lists them"
                ))),
            };
        let wanted: Vec<_> = names.iter().map(find).collect::<Result<_>>()?;
        // SAFETY: handles are plain values, which MPI writes before they are used.
        unsafe {
            let mut gauges = Self { session: std::mem::zeroed(), comm: Box::new(comm.raw), each: Vec::new() };
            call_tool!(MPI_T_pvar_session_create(&mut gauges.session))?;
            for (entry, element) in wanted {
                let (mut handle, mut count): (ffi::MPI_T_pvar_handle, c_int) = (std::mem::zeroed(), 0);
                let (object, about) =
                    (&raw mut *gauges.comm, |error: Error| error.about(&entry.variable.name));
                call_tool!(MPI_T_pvar_handle_alloc(
                    gauges.session,
                    entry.index,
                    object.cast(),
                    &mut handle,
                    &mut count
                ))
                .map_err(about)?;
                if !entry.is_continuous {
                    call_tool!(MPI_T_pvar_start(gauges.session, handle)).map_err(about)?;
                }
                let (count, accumulates) = (count.max(0) as usize, entry.variable.accumulates);
                gauges.each.push(Gauge {
                    handle,
                    element,
                    accumulates,
                    words: vec![0; count.max(1)],
                    len: count * element.size,
                });
            }
            Ok(gauges)
        }
    }

    pub fn accumulate(&self) -> impl Iterator<Item = bool> {
        self.each.iter().map(|gauge| gauge.accumulates)
    }

    /// A variable with an element for each peer gives their sum.
    pub fn read(&mut self, values: &mut [f64]) -> Result<()> {
        for (gauge, value) in self.each.iter_mut().zip(values) {
            // SAFETY: the handles are live, and the words have at least `len` bytes.
            let bytes = unsafe {
                call_tool!(MPI_T_pvar_read(self.session, gauge.handle, gauge.words.as_mut_ptr().cast()))?;
                std::slice::from_raw_parts(gauge.words.as_ptr().cast(), gauge.len)
            };
            *value = bytes.chunks(gauge.element.size).map(|one| number(gauge.element, one)).sum();
        }
        Ok(())
    }

    pub fn free(mut self) -> Result<()> {
        // SAFETY: the handles are live, and end with `self`.
        unsafe {
            self.each
                .iter_mut()
                .try_for_each(|gauge| call_tool!(MPI_T_pvar_handle_free(self.session, &mut gauge.handle)))?;
            call_tool!(MPI_T_pvar_session_free(&mut self.session))
        }
    }
}
