//! Deltas. One is a raw LZMA2 stream whose dictionary begins with the old bytes, so a whole file is a delta from nothing.

use std::io::Read;

/// The smallest window that LZMA2 has.
const LEAST: usize = 4096;

/// No window is this large.
pub(super) const MOST: u32 = 1 << 31;

#[cfg(feature = "publish")]
pub(super) fn pack(base: &[u8], new: &[u8]) -> Vec<u8> {
    use std::io::Write;

    let mut options = lzma_rust2::Lzma2Options::with_preset(9);
    let lzma = &mut options.lzma_options;
    // Finding matches takes a dozen times the window in memory, and only a delta needs to reach far back.
    let window = if base.is_empty() { new.len().min(8 << 20) } else { base.len() + new.len() };
    (lzma.dict_size, lzma.nice_len) = (window.max(LEAST) as u32, 273);
    // With no bits of position in any context, it cannot matter whether a decoder counts the dictionary as output.
    (lzma.pb, lzma.lp) = (0, 0);
    lzma.preset_dict = (!base.is_empty()).then(|| base.to_vec());
    let mut writer = lzma_rust2::Lzma2Writer::new(Vec::new(), options);
    writer.write_all(new).and_then(|()| writer.finish()).expect("sound options, and it is written to memory")
}

/// The bytes that `packed` makes, if they are exactly `len`. No more than that are ever made.
pub(super) fn unpack(base: &[u8], packed: &[u8], len: u64) -> Option<Vec<u8>> {
    let window = usize::try_from(len).ok()?.checked_add(base.len())?.max(LEAST);
    let window = u32::try_from(window).ok().filter(|window| *window < MOST)?;
    let (reader, mut bytes) =
        (lzma_rust2::Lzma2Reader::new(packed, window, (!base.is_empty()).then_some(base)), Vec::new());
    reader.take(len + 1).read_to_end(&mut bytes).ok()?;
    (bytes.len() as u64 == len).then_some(bytes)
}
