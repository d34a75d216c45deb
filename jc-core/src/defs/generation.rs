//! A reload makes the definitions anew. What the host has registered is kept in order, to be registered again.

use std::sync::Arc;

use super::{Accept, Blueprint, Defs, FormKind, MethodKind};
use crate::{Result, TypeInfo};

/// The arguments of one call that registered something.
#[derive(Clone)]
#[allow(missing_docs, reason = "each is named after the function and its parameters")]
pub enum Registration {
    Form(String, FormKind),
    Type(Arc<TypeInfo>),
    Method { name: String, kind: MethodKind, data: u32, event: Option<String> },
    Template { name: String, blueprint: Blueprint, parameters: Vec<String>, accept: Accept },
}

impl Defs {
    /// All that has been registered, in order.
    pub fn registrations(&self) -> &[Registration] {
        &self.registrations
    }

    /// Definitions with the same registrations, and nothing mounted.
    pub fn blank(&self) -> Result<Self> {
        let mut defs = Self::new(self.limits.clone());
        defs.zones = self.zones.renewed();
        if self.mounts.without_forms {
            defs.disable_forms();
        }
        for registration in self.registrations.iter().cloned() {
            match registration {
                Registration::Form(name, kind) => defs.register_form(&name, kind)?,
                Registration::Type(info) => defs.add_type(info),
                Registration::Method { name, kind, data, event } => {
                    defs.register_method(&name, kind, data, event.as_deref())?;
                }
                Registration::Template { name, blueprint, parameters, accept } => {
                    defs.register_template(&name, blueprint, parameters, accept)?;
                }
            }
        }
        Ok(defs)
    }
}
