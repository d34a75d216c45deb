//! yyjson's mutable document. Its accessors are inline functions in C, so the fields are read here as they read them.

use std::ffi::CString;
use std::ptr::{NonNull, null, null_mut};

use yyjson_sys::{
    yyjson_doc_free, yyjson_doc_mut_copy, yyjson_mut_doc, yyjson_mut_doc_free, yyjson_mut_val, yyjson_read_file,
};

use super::{Level, Loaded, Sum};
use crate::Result;

const NULL: u64 = 2;
const BOOL: u64 = 3;
const STRING: u64 = 5;
const LIST: u64 = 6;
const OBJECT: u64 = 7;

pub struct Document(NonNull<yyjson_mut_doc>);

impl Loaded for Document {
    fn load(level: &Level) -> Result<Self> {
        let path = CString::new(level.path.as_os_str().as_encoded_bytes())?;
        // SAFETY: the path ends in a zero, and each of these takes null, which is how the one before it fails.
        let document = unsafe {
            let read = yyjson_read_file(path.as_ptr(), 0, null(), null_mut());
            let mutable = yyjson_doc_mut_copy(read, null());
            yyjson_doc_free(read);
            mutable
        };
        Ok(Self(NonNull::new(document).ok_or("yyjson cannot read the level")?))
    }

    fn sum(&mut self) -> Result<Sum> {
        let mut sum = Sum::default();
        // SAFETY: the document is alive, and one that was read has a root.
        unsafe { add(&*self.0.as_ref().root, &mut sum) };
        Ok(sum)
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        // SAFETY: nothing else owns it.
        unsafe { yyjson_mut_doc_free(self.0.as_ptr()) }
    }
}

/// # Safety
///
/// `value` is in a document that is alive.
unsafe fn add(value: &yyjson_mut_val, sum: &mut Sum) {
    let (kind, len) = (value.tag & 7, value.tag as usize >> 8);
    // SAFETY: the kind says what the union holds. Items, or keys and values, are a ring that is held by its last item or key.
    unsafe {
        match kind {
            NULL => sum.add(2),
            BOOL => sum.add(value.tag >> 3 & 1),
            STRING => sum.add_text(std::slice::from_raw_parts(value.uni.str_.cast(), len)),
            LIST => {
                let mut item = value.uni.ptr.cast::<yyjson_mut_val>();
                for _ in 0..len {
                    item = (*item).next;
                    add(&*item, sum);
                }
            }
            OBJECT => {
                let mut key = value.uni.ptr.cast::<yyjson_mut_val>();
                for _ in 0..len {
                    key = (*(*key).next).next;
                    sum.add_text(std::slice::from_raw_parts((*key).uni.str_.cast(), (*key).tag as usize >> 8));
                    add(&*(*key).next, sum);
                }
            }
            _ => sum.add(value.uni.u64_),
        }
    }
}
