//! A publisher who has the key, and may lie. It writes the format of `jc-json/src/update/site.rs` in memory.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;

use ed25519_dalek::{Signer, SigningKey};
use jc_runtime::PublicKey;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::dice::Dice;

pub type Folder = BTreeMap<String, Vec<u8>>;
type Hash = [u8; 32];
type Blob = (Hash, u64);

pub const PATHS: [&str; 6] = ["main.json", "a.json", "b.json", "sub/a.json", "sub/deep/é.bin", "MAIN.json"];
const BAD_PATHS: [&str; 10] = ["", "sub", "a.json/x", "../x", "/x", "a\\b", "c:x", ".hidden", "sub//x", "x\0y"];
const OPENING: &[u8] = b"\x89JCU\x01";

pub struct Site {
    key: SigningKey,
    pub served: HashMap<String, Vec<u8>>,
    /// What the newest version is signed as having.
    pub folder: Folder,
    pub has_lied: bool,
    version: u64,
    changes: Option<Blob>,
}

pub fn hash(bytes: &[u8]) -> Hash {
    Sha256::digest(bytes).into()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap()
}

fn tree_hash(folder: &Folder) -> Hash {
    let files: Vec<_> = folder.iter().map(|(path, bytes)| [path.as_bytes(), &[0], &hash(bytes)].concat()).collect();
    hash(&files.concat())
}

fn pack(base: &[u8], new: &[u8]) -> Vec<u8> {
    let mut options = lzma_rust2::Lzma2Options::with_preset(0);
    let lzma = &mut options.lzma_options;
    (lzma.dict_size, lzma.pb, lzma.lp) = ((base.len() + new.len()).max(4096) as u32, 0, 0);
    lzma.preset_dict = (!base.is_empty()).then(|| base.to_vec());
    let mut writer = lzma_rust2::Lzma2Writer::new(Vec::new(), options);
    writer.write_all(new).and_then(|()| writer.finish()).unwrap()
}

/// `bytes` as one LZMA2 chunk that is not compressed, which takes no time to make.
fn store(bytes: &[u8]) -> Vec<u8> {
    [&[1][..], &(bytes.len() as u16).wrapping_sub(1).to_be_bytes(), bytes, &[0]].concat()
}

impl Site {
    /// A site whose first version, which nobody fetches, is `shipped`.
    pub fn new(shipped: Folder) -> Self {
        let (key, served) = (SigningKey::from([7; 32]), HashMap::new());
        Self { key, served, folder: shipped, has_lied: false, version: 1, changes: None }
    }

    pub fn public_key(&self) -> PublicKey {
        format!("jc-public-key {}", hex(self.key.verifying_key().as_bytes())).parse().unwrap()
    }

    fn lies(&mut self, dice: &mut Dice) -> bool {
        let lies = dice.one_in(48);
        self.has_lied |= lies;
        lies
    }

    fn bytes(&mut self, dice: &mut Dice, mut bytes: Vec<u8>) -> Vec<u8> {
        if self.lies(dice) {
            dice.spoil(&mut bytes);
        }
        bytes
    }

    fn number(&mut self, dice: &mut Dice, number: u64) -> u64 {
        let others = [0, number + 1, number.wrapping_sub(1), 4 << 20, 1 << 31, (1 << 62) - 1, u64::MAX];
        if self.lies(dice) { dice.pick(&others) } else { number }
    }

    fn path(&mut self, dice: &mut Dice) -> String {
        if self.lies(dice) { dice.pick(&BAD_PATHS) } else { dice.pick(&PATHS) }.to_owned()
    }

    /// A path to take bytes from, and those.
    fn earlier(&mut self, dice: &mut Dice) -> Option<(String, Vec<u8>)> {
        let path = self.path(dice);
        self.folder.get(&path).cloned().or_else(|| self.lies(dice).then(Vec::new)).map(|bytes| (path, bytes))
    }

    fn serve(&mut self, dice: &mut Dice, bytes: Vec<u8>) -> Blob {
        let bytes = self.bytes(dice, bytes);
        let blob = (hash(&bytes), self.number(dice, bytes.len() as u64));
        self.served.insert(format!("{}/{}.jcu", self.version, hex(&blob.0[..12])), bytes);
        blob
    }

    /// Adds a few files to `folder`, and gives the piece that makes them.
    fn piece(&mut self, dice: &mut Dice, folder: &mut Folder) -> impl Serialize + use<> {
        let (mut files, mut bases, mut all) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..=dice.below(3) {
            let (path, (base, mut bytes)) = (self.path(dice), self.earlier(dice).unzip());
            bases.extend(bytes.iter().flatten());
            let bytes = bytes.get_or_insert_with(|| b"{ \"n\": 1 }, ".repeat(dice.below(20)));
            dice.spoil(bytes);
            all.extend(&*bytes);
            files.push((path.clone(), self.number(dice, bytes.len() as u64), base));
            folder.insert(path, bytes.clone());
        }
        (self.serve(dice, pack(&bases, &all)), files)
    }

    pub fn publish(&mut self, dice: &mut Dice) {
        self.version += 1;
        let mut folder = self.folder.clone();
        let removed: Vec<String> = (0..dice.below(3)).map(|_| self.path(dice)).collect();
        folder.retain(|path, _| !removed.contains(path));
        let mut copied = Vec::new();
        for _ in 0..dice.below(3) {
            if let (path, Some((from, bytes))) = (self.path(dice), self.earlier(dice)) {
                folder.insert(path.clone(), bytes);
                copied.push((path, from));
            }
        }
        let pieces: Vec<_> = (0..dice.below(3)).map(|_| self.piece(dice, &mut folder)).collect();
        let plain = self.bytes(dice, encode(&(tree_hash(&self.folder), self.changes, removed, copied, pieces)));
        let file = [encode(&self.number(dice, plain.len() as u64)), store(&plain)].concat();
        let (changes, version) = (self.serve(dice, file), self.number(dice, self.version));
        let head = self.bytes(dice, encode(&(version, tree_hash(&folder), changes)));
        let signature = self.key.sign(&[OPENING, &head].concat()).to_bytes();
        let latest = self.bytes(dice, [OPENING, &[1], &signature, &head].concat());
        self.served.insert("latest.jcu".to_owned(), latest);
        (self.folder, self.changes) = (folder, Some(changes));
    }
}
