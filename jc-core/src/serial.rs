//! Vectors and handles as serde's data. A world knows them again by their names; any other format sees a struct of
//! floats, and a number.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Handle, V2, V3};

/// The name that serde has for a [`V2`].
pub const SERDE_V2: &str = "JcV2";
/// The name that serde has for a [`V3`].
pub const SERDE_V3: &str = "JcV3";
/// The name that serde has for a [`Handle`].
pub const SERDE_HANDLE: &str = "JcHandle";

#[derive(Serialize, Deserialize)]
#[serde(remote = "V2", rename = "JcV2", expecting = "a v2")]
struct TwoLanes {
    x: f32,
    y: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "V3", rename = "JcV3", expecting = "a v3")]
struct ThreeLanes {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "JcHandle")]
struct Bits(u64);

macro_rules! by_lanes {
    ($($vector:ty: $lanes:ty),*) => {$(
        impl Serialize for $vector {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$lanes>::serialize(self, serializer)
            }
        }

        impl<'de> Deserialize<'de> for $vector {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$lanes>::deserialize(deserializer)
            }
        }
    )*};
}

by_lanes!(V2: TwoLanes, V3: ThreeLanes);

impl Serialize for Handle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Bits(self.to_bits()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Handle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Bits::deserialize(deserializer).map(|Bits(bits)| Self::from_bits(bits))
    }
}
