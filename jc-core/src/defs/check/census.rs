//! What the walk through the definitions notes, for the warnings that take the whole game to tell.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::overrides::Overrides;
use super::{Around, Family, Mention, Named, Way, slip};
use crate::defs::{DefFlags, DefId, Defs, LinkId, Site, Spot};
use crate::key::known;
use crate::{Error, Key, MethodId, Step, Tag, Val, Value};

/// A method as it is written, and each object that it ends up in.
pub(super) struct Held {
    pub method: MethodId,
    pub holders: Vec<DefId>,
}

pub(super) struct Component {
    pub def: DefId,
    pub family: String,
    /// Where the family is named.
    pub spot: Spot,
}

#[derive(Default)]
pub(super) struct Census {
    pub built_in_families: &'static [Family],
    pub methods: Vec<Held>,
    /// The index of each of those. One that is laid over different methods has an id for each, but one head.
    by_head: HashMap<(Site, Option<MethodId>), usize>,
    /// The heads of the methods that do not compile.
    pub faulty: HashSet<Site>,
    /// The names of the members that are methods, or references that may lead to one.
    pub callable: HashSet<Key>,
    /// The same, without those that are there to hear an event of their own name.
    pub entry_points: HashSet<Key>,
    /// The methods of states that hear their owner's event of the same name.
    pub hearers: Vec<(Key, Spot)>,
    /// The methods whose names are slips for `init` or `deinit`, and which of those.
    pub near_hooks: Vec<(Key, Spot, &'static str)>,
    /// By where a reference is written: why it leads nowhere, or `None` once it may lead somewhere in some object.
    pub dead_links: BTreeMap<Site, Option<(LinkId, Error)>>,
    /// What the settings of components name.
    pub mentions: Vec<Mention>,
    pub components: Vec<Component>,
    /// The definitions in mixins and literals, which may have more members where they end up.
    pub loose: HashSet<DefId>,
    /// For a definition that stood for its copies, the objects and lists that hold those.
    pub also_in: HashMap<DefId, Vec<DefId>>,
    pub overrides: Overrides,
    /// Some object is not known, and so any method may end up in an object that has more than meets the eye.
    pub is_partial: bool,
}

impl Census {
    pub fn hold(&mut self, defs: &Defs, top: MethodId, holder: DefId) {
        for method in std::iter::successors(Some(top), |method| defs.method(*method).below) {
            let native = defs.method(method).layer.is_none().then_some(method);
            let index = *self.by_head.entry((defs.method(method).head, native)).or_insert(self.methods.len());
            match self.methods.get_mut(index) {
                Some(held) => held.holders.push(holder),
                None => self.methods.push(Held { method, holders: vec![holder] }),
            }
        }
    }

    /// Notes the member or item of `def` at `slot`, which is `val`.
    pub fn member(&mut self, defs: &mut Defs, def: DefId, slot: u32, val: Val) {
        let method = val.to_method();
        method.into_iter().for_each(|method| self.hold(defs, method, def));
        if !matches!(val.tag(), Tag::METHOD | Tag::LINK) || defs.store[def].flags.has(DefFlags::LIST) {
            return;
        }
        let key = defs.store.shapes.keys(defs.store[def].shape)[slot as usize];
        let event = method.and_then(|method| defs.method(method).listens.as_ref()).map(|listens| listens.event);
        let in_state = defs.parent_of(def).is_some_and(|group| defs.store[group].flags.has(DefFlags::STATES));
        self.callable.insert(key);
        if in_state && method.is_some() && event.is_none() {
            self.hearers.extend(defs.member_site(def, slot).map(|site| (key, Spot::key(site))));
        } else if event != Some(key) {
            self.entry_points.insert(key);
            let hook = defs.name(key).and_then(|name| slip::meant(name, ["init", "deinit"]));
            if let Some(hook) = hook.filter(|_| method.is_some() && event.is_none()) {
                self.near_hooks.extend(defs.member_site(def, slot).map(|site| (key, Spot::key(site), hook)));
            }
        }
    }

    /// Notes that the member of `def` at `slot` cannot be worked out.
    pub fn fault(&mut self, defs: &mut Defs, def: DefId, slot: u32) {
        let Some(written) = defs.member_site(def, slot).map(|site| defs.store[site]) else { return };
        self.is_partial |= written.tag() == Tag::ENTRY
            || written.tag() == Tag::LAZY && !defs.store[written.as_def()].flags.has(DefFlags::LIST);
    }

    /// Notes an object or a list. What that means for the members inside it goes into `around`.
    pub fn object(&mut self, defs: &mut Defs, def: DefId, around: &mut Around) {
        if around.loose {
            self.loose.insert(def);
        }
        if !defs.store[def].flags.has(DefFlags::LIST) {
            around.takes_any_kind |= self.component(defs, def).is_some_and(|family| family.takes_any_kind);
            self.overrides.weigh(defs, def, *around);
        }
    }

    /// The methods of a base that is included by reference work on the object that is asked.
    pub fn lend_methods(&mut self, defs: &mut Defs, asked: DefId) {
        if !defs.store[asked].flags.has(DefFlags::HAS_BASES) {
            return;
        }
        let (mut seen, mut includers) = (HashSet::new(), vec![(asked, 0)]);
        while let Some((includer, depth)) = includers.pop() {
            if depth > defs.limits.chain {
                return self.is_partial = true;
            }
            for link in defs.resolved(includer).map(|resolved| resolved.bases.to_vec()).unwrap_or_default() {
                match defs.led_to(link, includer).filter(|base| base.tag() == Tag::LAZY).map(Val::as_def) {
                    Some(base) if defs.resolved(base).is_some() && seen.insert(base) => {
                        for slot in 0..defs.store.len(base) {
                            let method = defs.member(base, slot).ok().and_then(Val::to_method);
                            method.into_iter().for_each(|method| self.hold(defs, method, asked));
                        }
                        includers.push((base, depth + 1));
                    }
                    Some(_) => {}
                    None => self.is_partial = true,
                }
            }
        }
    }

    /// Notes `def` if it is a component, and returns its family if that is the library's.
    fn component(&mut self, defs: &mut Defs, def: DefId) -> Option<&'static Family> {
        let mark = defs.setting(def, known::FAMILY).filter(|mark| mark.tag() == Tag::DEF_NATIVE)?;
        let mark = defs.natives.get(mark);
        let Value::String(family) = mark.field(mark.info.field_index(Key::new("name"))?) else { return None };
        let built_in = self.built_in_families.iter().find(|known| known.name == family);
        self.components.push(Component { def, family, spot: defs.written(def, known::FAMILY)?.into() });

        let Family { calls, seeks, .. } = built_in?;
        if let Some(key) = seeks.map(Key::new)
            && let Some(sought) = defs.setting(def, key).filter(|sought| sought.tag() == Tag::TEXT)
        {
            let spot = defs.written(def, key)?.into();
            self.mentions.push(Mention { named: Named::Family(defs.store.text(sought).into()), spot });
        }
        let called = calls.and_then(|name| defs.setting(def, Key::new(name))).and_then(|val| defs.as_object(val));
        if let Some(called) = called {
            for key in defs.store.shapes.keys(defs.store[called].shape).to_vec() {
                let spot = Spot::key(defs.written(called, key)?);
                let way = Way::default().and(Some(Step::member(key)), spot);
                self.mentions.push(Mention { named: Named::Called { way, needs_method: false }, spot });
            }
        }
        built_in
    }
}

impl Defs {
    pub(super) fn parent_of(&self, def: DefId) -> Option<DefId> {
        self.resolved(def)?.parent
    }

    pub(super) fn led_to(&mut self, link: LinkId, holder: DefId) -> Option<Val> {
        self.target(link, holder, true).ok().flatten().map(|target| target.val)
    }

    /// The member `key` of `def`, or what it refers to, if the files tell.
    fn setting(&mut self, def: DefId, key: Key) -> Option<Val> {
        let val = self.member(def, self.slot(&self.store[def], Step::member(key))?).ok()?;
        if val.tag() == Tag::LINK { self.led_to(LinkId(val.id()), def) } else { Some(val) }
    }
}
