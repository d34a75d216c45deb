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
pub fn write_native(_: &mut jc_core::World, _: &NativeValue) -> Result<Datum> {
    todo!()
}
pub fn read_native(_: &mut jc_core::World, _: Native) -> Result<NativeValue> {
    todo!()
}
