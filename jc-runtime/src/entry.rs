//! A value in a manifest or a request that is being read, and the errors that point at it.

use jc_core::{Document, Error, ErrorKind, Result, Site, Value};

use crate::FromValue;

#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    document: &'a Document,
    site: Site,
    /// Its key, or that of the list that it is in.
    pub name: &'a str,
}

impl<'a> Entry<'a> {
    pub fn top(document: &'a Document) -> Self {
        Self { document, site: document.root(), name: "" }
    }

    /// The same, with what messages call it.
    pub fn named(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    pub fn error(self, message: impl Into<String>) -> Error {
        self.document.at(self.site, Error::new(ErrorKind::Content, message))
    }

    /// `error`, placed at this member's key unless it has a place already.
    pub fn blame(self, error: Error) -> Error {
        self.document.at_key(self.site, error)
    }

    fn expected(self, what: &str) -> Error {
        self.error(format!("`{}` has to be {what}", self.name))
    }

    pub fn scalar(self) -> Option<Value> {
        self.document.scalar(self.site)
    }

    /// The value as a `T`, which a message calls `what`.
    pub fn to<T: FromValue>(self, what: &str) -> Result<T> {
        self.scalar().and_then(|value| T::from_value(value).ok()).ok_or_else(|| self.expected(what))
    }

    pub fn text(self) -> Result<String> {
        self.to("a string")
    }

    pub fn items(self) -> Result<Vec<Self>> {
        let items = self.document.items(self.site).ok_or_else(|| self.expected("a list"))?;
        Ok(items.into_iter().map(|site| Self { site, ..self }).collect())
    }

    pub fn is_object(self) -> bool {
        self.document.members(self.site).is_some()
    }

    pub fn members(self) -> Result<Vec<Self>> {
        let members = self.document.members(self.site).ok_or_else(|| self.expected("an object"))?;
        Ok(members.into_iter().map(|(name, site)| Self { site, name, ..self }).collect())
    }

    pub fn get(self, name: &str) -> Result<Option<Self>> {
        Ok(self.members()?.into_iter().find(|member| member.name == name))
    }

    pub fn need(self, name: &str) -> Result<Self> {
        self.get(name)?.ok_or_else(|| self.error(format!("`{}` needs `{name}`", self.name)))
    }

    /// The members of the object `name`. Leaving it out is the same as leaving it empty.
    pub fn section(self, name: &str) -> Result<Vec<Self>> {
        self.get(name)?.map_or(Ok(Vec::new()), Self::members)
    }

    /// The same for a list.
    pub fn list(self, name: &str) -> Result<Vec<Self>> {
        self.get(name)?.map_or(Ok(Vec::new()), Self::items)
    }

    /// The number `name`, which is `default` if it is left out.
    pub fn count<T: FromValue>(self, name: &str, default: T) -> Result<T> {
        self.get(name)?.map_or(Ok(default), |count| count.to("a whole number, zero or more"))
    }

    /// The bool `name`, which is false if it is left out.
    pub fn flag(self, name: &str) -> Result<bool> {
        self.get(name)?.map_or(Ok(false), |flag| flag.to("true or false"))
    }
}
