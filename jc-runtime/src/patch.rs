//! Comparing and patching JSON as it is written. The world lends only its limits and its log.

use jc_core::{Error, Result};
use jc_json::JsonFile;

use crate::World;

impl World {
    /// A small RFC 6902 patch that makes `new` of `old`, down to the order of members. Forms are compared as they are
    /// written, and 1 is not 1.0. Warnings about the two files go to the log.
    ///
    /// ```
    /// # use jc_runtime::{JsonFile, World};
    /// # let mut world = World::new();
    /// let (old, new) = (JsonFile::text("old", "{ hp: 1, mp: 5 }"), JsonFile::text("new", "{ hp: 2, mp: 5 }"));
    /// let patch: serde_json::Value = serde_json::from_str(&world.diff(&old, &new)?)?;
    /// assert_eq!(patch, serde_json::json!([{ "op": "replace", "path": "/hp", "value": 2 }]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn diff(&mut self, old: &JsonFile, new: &JsonFile) -> Result<String> {
        jc_json::diff(old, new, &self.0.tree.defs.limits).map(|made| self.logged(made))
    }

    /// What the RFC 6902 `patch` makes of `file`, as JSON with no comments. An error has the place of the operation that
    /// failed. Warnings about the two files go to the log.
    ///
    /// ```
    /// # use jc_runtime::{JsonFile, World};
    /// # let mut world = World::new();
    /// let file = JsonFile::text("orc.json", "{ hp: 1 }");
    /// let patch = JsonFile::text("orc.json.patch", "[{ op: 'replace', path: '/hp', value: 2 }]");
    /// assert_eq!(world.patch(&file, &patch)?.trim_end(), "{\n  \"hp\": 2\n}");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn patch(&mut self, file: &JsonFile, patch: &JsonFile) -> Result<String> {
        jc_json::patch(file, patch, &self.0.tree.defs.limits).map(|made| self.logged(made))
    }

    fn logged(&mut self, (text, warnings): (String, Vec<Error>)) -> String {
        warnings.into_iter().for_each(|warning| drop(self.0.report(warning)));
        text
    }
}
