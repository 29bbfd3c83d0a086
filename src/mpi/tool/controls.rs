//! Control variables.

use std::ffi::c_int;

use serde::{Deserialize, Serialize};

use super::interface::{DESCRIPTION, NAME, Tools, call_tool, element_of, integer, number};
use crate::error::Result;
use crate::mpi::element::{Class, Element};
use crate::mpi::ffi::{self, Text};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Control {
    pub name: String,
    pub description: String,
    /// The values that the library has names for.
    pub choices: Vec<(i32, String)>,
    /// Unless it belongs to some object, or cannot be read.
    pub value: Option<String>,
}

/// Some libraries copy a whole string, whatever length they have announced for it.
const SPARE_BYTES: usize = 1 << 16;

impl Tools<'_> {
    /// A library may have withdrawn some of its indices, as when it has unloaded a component.
    pub fn controls(self) -> Result<Vec<Control>> {
        let mut count = 0;
        // SAFETY: MPI writes one int.
        unsafe { call_tool!(MPI_T_cvar_get_num(&mut count))? };
        Ok((0..count).filter_map(|index| self.control(index).ok()).collect())
    }

    fn control(self, index: c_int) -> Result<Control> {
        let (mut name, mut description, mut binding) = (Text::new(NAME), Text::new(DESCRIPTION), 0);
        // SAFETY: each text has the room that is passed with it, and every other pointer is to one value.
        let (enumeration, element) = unsafe {
            let (mut datatype, mut enumeration) = (ffi::mpimark_BYTE, ffi::mpimark_T_ENUM_NULL);
            call_tool!(MPI_T_cvar_get_info(
                index,
                name.pointer(),
                &mut { NAME },
                &mut 0,
                &mut datatype,
                &mut enumeration,
                description.pointer(),
                &mut { DESCRIPTION },
                &mut binding,
                &mut 0
            ))?;
            let element = element_of(datatype).filter(|_| binding == ffi::mpimark_T_BIND_NO_OBJECT);
            (Some(enumeration).filter(|&it| it != ffi::mpimark_T_ENUM_NULL), element)
        };
        let choices = enumeration.map_or(Ok(Vec::new()), |enumeration| self.choices(enumeration))?;
        let value =
            element.and_then(|element| Some(show(element, &self.read(index, element).ok()?, &choices)));
        Ok(Control { name: name.finish(), description: description.finish(), choices, value })
    }

    fn read(self, index: c_int, element: &Element) -> Result<Vec<u8>> {
        // SAFETY: a handle is a plain value, and the words have room for all that the variable holds.
        unsafe {
            let (mut handle, mut count): (ffi::MPI_T_cvar_handle, c_int) = (std::mem::zeroed(), 0);
            call_tool!(MPI_T_cvar_handle_alloc(index, std::ptr::null_mut(), &mut handle, &mut count))?;
            let len = count.max(0) as usize * element.size;
            let mut words = vec![0u64; (len + SPARE_BYTES) / 8];
            let read = call_tool!(MPI_T_cvar_read(handle, words.as_mut_ptr().cast()));
            call_tool!(MPI_T_cvar_handle_free(&mut handle))?;
            read.map(|()| words.iter().flat_map(|word| word.to_ne_bytes()).take(len).collect())
        }
    }

    fn choices(self, enumeration: ffi::MPI_T_enum) -> Result<Vec<(i32, String)>> {
        let (mut count, mut title) = (0, Text::new(NAME));
        // SAFETY: the handle is the library's, and the text has the room that is passed with it.
        unsafe { call_tool!(MPI_T_enum_get_info(enumeration, &mut count, title.pointer(), &mut { NAME }))? };
        let choice = |item: c_int| {
            let (mut value, mut name) = (0, Text::new(NAME));
            // SAFETY: as above.
            unsafe {
                call_tool!(MPI_T_enum_get_item(enumeration, item, &mut value, name.pointer(), &mut { NAME }))?
            };
            Ok((value, name.finish()))
        };
        (0..count).map(choice).collect()
    }
}

fn show(element: &Element, bytes: &[u8], choices: &[(i32, String)]) -> String {
    let one = |bytes: &[u8]| match choices
        .iter()
        .find(|(value, _)| i128::from(*value) == integer(element, bytes))
    {
        _ if element.class == Class::Real => number(element, bytes).to_string(),
        Some((_, name)) => name.clone(),
        None => integer(element, bytes).to_string(),
    };
    match element.class {
        Class::Character => {
            String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
        }
        _ => Vec::from_iter(bytes.chunks(element.size).map(one)).join(","),
    }
}
