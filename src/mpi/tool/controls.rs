//! Control variables.

use std::ffi::c_int;

use serde::{Deserialize, Serialize};

use super::interface::{DESCRIPTION, NAME, Tools, call_tool};
use crate::error::Result;
use crate::mpi::ffi::{self, Text};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Control {
    pub name: String,
    pub description: String,
    /// The values that the library has names for.
    pub choices: Vec<(i32, String)>,
}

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
        let enumeration = unsafe {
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
            Some(enumeration).filter(|&it| it != ffi::mpimark_T_ENUM_NULL)
        };
        let choices = enumeration.map_or(Ok(Vec::new()), |enumeration| self.choices(enumeration))?;
        Ok(Control { name: name.finish(), description: description.finish(), choices })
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
