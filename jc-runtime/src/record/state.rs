use super::format::{Datum, Native};
use crate::World;
use jc_core::{NativeValue, NodeId, Result};
use std::path::Path;
pub fn capture(_: &mut World) -> Result<(Vec<u8>, Vec<NodeId>)> {
    Ok((vec![], vec![]))
}
pub fn install(_: &mut World, _: &[u8]) -> Result<Vec<NodeId>> {
    Ok(vec![])
}
pub fn seal(b: &[u8]) -> Result<Vec<u8>> {
    Ok(b.to_vec())
}
pub fn open(b: &[u8]) -> Result<Vec<u8>> {
    Ok(b.to_vec())
}
pub fn write_file(p: &Path, b: &[u8]) -> Result<()> {
    Ok(std::fs::write(p, b).unwrap())
}
pub fn read_file(p: &Path) -> Result<Vec<u8>> {
    Ok(std::fs::read(p).unwrap())
}
pub fn write_native(w: &mut jc_core::World, n: &NativeValue) -> Result<Datum> {
    let v = w.import(n.clone().into())?;
    let mut f = |s: &str| {
        let x = w.tree.read(v, jc_core::Route::here(&[jc_core::Step::named(s)]), jc_core::Intent::Look).unwrap();
        w.export(x)
    };
    use crate::FromValue;
    Ok(Datum::Native(Box::new(Native(
        n.type_name().into(),
        i64::from_value(f("rank"))?,
        String::from_value(f("label"))?,
    ))))
}
pub fn read_native(w: &mut jc_core::World, n: Native) -> Result<NativeValue> {
    use crate::FromValue;
    let d = w.tree.defs.types().iter().find(|t| t.name() == n.0).unwrap().default_value().unwrap();
    let mut v = w.import(d.into())?;
    v = w.tree.with_field(v, jc_core::Route::here(&[jc_core::Step::named("rank")]), jc_core::Val::int(n.1))?;
    let s = w.tree.string(&n.2)?;
    v = w.tree.with_field(v, jc_core::Route::here(&[jc_core::Step::named("label")]), s)?;
    NativeValue::from_value(w.export(v))
}
