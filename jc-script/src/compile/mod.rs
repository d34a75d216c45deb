//! From words to instructions. The stack exists only here: each place on it is given a register.

mod control;
mod mentions;
mod path;
mod points;
mod stack;
mod syntax;
mod word;

use bumpalo::Bump;
use hashbrown::HashMap;
use jc_core::{Defs, Error, Findings, MethodId, Result, Spot, Val, World};

pub(crate) use self::control::OPS_PER_STEP;
pub(crate) use self::mentions::mentions;
use self::stack::Operand;
pub(crate) use self::syntax::is_plain_word;
use self::syntax::{Item, Parser, Syntax, error};
use crate::code::{Code, Library, Note, Unit};
use crate::host::Registry;
use crate::op::{DEFERRED, Op, Reg, SELF};
use crate::{Scripts, scripts};

/// What a method needs that has to be known before its first instruction.
#[derive(Default)]
struct Needs<'a> {
    /// The index of each local among the locals.
    locals: HashMap<&'a str, usize>,
    /// How deep its blocks nest. Each level may be a loop, which keeps two registers.
    levels: usize,
    shares_locals: bool,
    defers: bool,
}

impl<'a> Needs<'a> {
    fn add(&mut self, items: &[Item<'a>], level: usize) {
        for (index, item) in items.iter().enumerate() {
            match item.syntax {
                Syntax::Block(inside) | Syntax::Group(inside) => self.add(inside, level + 1),
                Syntax::Word(word) => {
                    if let Some(name) = word.strip_prefix("->") {
                        let next = self.locals.len();
                        self.locals.entry(name).or_insert(next);
                    }
                    if index > 0 && matches!(word, "times" | "each" | "sort") {
                        self.levels = self.levels.max(level + 1);
                    }
                    self.shares_locals |= matches!(word, "all" | "race" | "every" | "defer");
                    self.defers |= word == "defer";
                }
                _ => {}
            }
        }
    }
}

struct Compiler<'a, 'w> {
    defs: &'w mut Defs,
    library: &'w mut Library,
    host: &'w mut Registry,
    findings: Option<&'w mut Findings>,
    method: MethodId,
    code: Code,
    locals: HashMap<&'a str, usize>,
    ops: Vec<Op>,
    notes: Vec<Note>,
    /// The word that is being compiled.
    spot: Spot,
    unit: Unit,
    /// Whether this is the method's own code, which has a result, and not a block that runs apart.
    is_method: bool,
    stack: Vec<Operand>,
    /// The part of the stack that is out of reach, inside `( … )`.
    floor: usize,
    /// False after `return` and `break`.
    reachable: bool,
    /// The instructions before this may be jumped past, so they cannot be merged with later ones.
    barrier: usize,
    loops: Vec<control::Loop>,
    /// The first register that no loop around this point keeps.
    loop_state: Reg,
}

/// Compiles `method`, and returns its `data`.
#[cold]
pub(crate) fn compile(world: &mut World, method: MethodId) -> u32 {
    let compiled = translate(world, method, None);
    keep(world, method, compiled)
}

fn keep(world: &mut World, method: MethodId, compiled: Result<Code>) -> u32 {
    let library = &mut scripts(world).code;
    library.codes.push(compiled.clone().unwrap_or_default());
    let data = library.codes.len() as u32;
    library.errors.extend(compiled.err().map(|error| (data, error)));
    world.tree.defs.set_method_data(method, data);
    data
}

pub(crate) fn check(world: &mut World, method: MethodId, findings: &mut Findings) {
    match translate(world, method, Some(findings)) {
        // Then its first call has nothing to compile, which would make that frame a slow one.
        Ok(code) if world.tree.defs.method(method).data == 0 => _ = keep(world, method, Ok(code)),
        Ok(_) => {}
        Err(error) => findings.errors.push(error),
    }
}

fn translate(world: &mut World, method: MethodId, findings: Option<&mut Findings>) -> Result<Code> {
    let (arena, defs) = (Bump::new(), &mut world.tree.defs);
    let Scripts { code: library, host, .. } = world.layers.get_mut();
    let spot = defs.method(method).head.into();
    let items = Parser { arena: &arena, defs }.items(defs.method(method).body(), 0)?;

    let mut needs = Needs::default();
    for (index, name) in defs.method(method).parameters.iter().enumerate() {
        path::check_local_name(name).map_err(|error| defs.at(spot, error))?;
        if needs.locals.insert(arena.alloc_str(name), index).is_some() {
            return Err(defs.at(spot, error(format!("two parameters are named `{name}`"))));
        }
    }
    let parameters = needs.locals.len();
    needs.add(items, 0);
    let first_local = if needs.shares_locals { DEFERRED + 1 } else { SELF + 1 };
    let locals_end = usize::from(first_local) + needs.locals.len();
    let first_stack = Reg::try_from(locals_end + 2 * needs.levels).map_err(|_| defs.at(spot, stack::too_many()))?;
    let code = Code {
        method,
        registers: u32::from(first_stack) + 1,
        first_local,
        parameters: parameters as Reg,
        locals_end: locals_end as Reg,
        first_stack,
        shares_locals: needs.shares_locals,
        defers: needs.defers,
        ..Code::default()
    };
    let mut compiler = Compiler {
        defs,
        library,
        host,
        findings,
        method,
        code,
        locals: needs.locals,
        ops: Vec::new(),
        notes: Vec::new(),
        spot,
        unit: Unit::Whole,
        is_method: true,
        stack: Vec::new(),
        floor: 0,
        reachable: true,
        barrier: 0,
        loops: Vec::new(),
        loop_state: code.locals_end,
    };
    compiler.body(items).and_then(|()| compiler.finish(items)).map_err(|error| compiler.defs.at(compiler.spot, error))
}

impl<'a> Compiler<'a, '_> {
    fn body(&mut self, items: &[Item<'a>]) -> Result<()> {
        if self.code.shares_locals {
            self.emit(Op::ShareLocals);
        }
        if self.code.defers {
            self.emit(Op::BeginDeferring);
        }
        self.sequence(items)?;
        self.leave("at its end")
    }

    fn finish(&mut self, items: &[Item<'a>]) -> Result<Code> {
        let points = self.points(items);
        (self.code.first_point, self.code.points) = (self.library.points.len() as u32, points.len() as u32);
        self.defs.charge(size_of_val(&points[..]))?;
        self.defs.charge(self.ops.len() * (size_of::<Op>() + size_of::<Note>()) + size_of::<Code>())?;
        let (first, first_note) = (self.library.ops.len() as u32, self.library.notes.len() as u32);
        let mut code = Code { first, first_note, len: self.ops.len() as u32, ..self.code };
        // A check of a method that has been compiled keeps nothing.
        if self.defs.method(self.method).data == 0 {
            self.library.ops.add(self.library.codes.len(), &self.ops);
            (code.first_trail, code.trails) = self.library.add_trails(&self.ops);
            self.library.points.extend(points);
            self.library.notes.append(&mut self.notes);
        }
        Ok(code)
    }

    fn sequence(&mut self, mut items: &[Item<'a>]) -> Result<()> {
        while let Some(first) = items.first() {
            let is_block = |item: &&Item<'_>| matches!(item.syntax, Syntax::Block(_));
            let (blocks, rest) = items.split_at(items.iter().take_while(is_block).count());
            self.spot = first.spot;
            items = match (blocks, rest) {
                (
                    [],
                    [Item { syntax: Syntax::Group(inside), .. }, Item { syntax: Syntax::Word(word), spot }, rest @ ..],
                ) => {
                    let floor = std::mem::replace(&mut self.floor, self.stack.len());
                    self.sequence(inside)?;
                    let count = self.stack.len() - std::mem::replace(&mut self.floor, floor);
                    self.spot = *spot;
                    self.word(word, &[], Some(count))?;
                    rest
                }
                (_, [Item { syntax: Syntax::Word(word), spot }, rest @ ..]) => {
                    self.spot = *spot;
                    self.word(word, blocks, None)?;
                    rest
                }
                ([], [item, rest @ ..]) => self.value(item.syntax).map(|()| rest)?,
                _ => {
                    let error = error("a block has to stand directly before the word that takes it");
                    return Err(error.with_help("for a list, write `( … ) list`"));
                }
            };
        }
        Ok(())
    }

    fn value(&mut self, syntax: Syntax<'_>) -> Result<()> {
        let val = match syntax {
            Syntax::Scalar(val) => val,
            Syntax::Text(text) => self.defs.constant(text),
            Syntax::Object(site) => {
                let literal = self.defs.literal(self.method, site)?;
                self.findings.iter_mut().for_each(|findings| findings.literals.push(literal));
                let (index, to) = (self.constant(literal), self.push_result()?);
                self.emit(Op::Literal { to, index });
                return Ok(());
            }
            _ => return Err(stray_group()),
        };
        self.push(Operand::Constant(val))
    }

    fn constant(&mut self, val: Val) -> u32 {
        self.library.constants.push(val);
        self.library.constants.len() as u32 - 1
    }

    fn emit(&mut self, op: Op) -> usize {
        self.ops.push(op);
        self.notes.push(Note { spot: self.spot, unit: self.unit, point: 0 });
        self.ops.len() - 1
    }
}

fn stray_group() -> Error {
    error("`( … )` has to stand directly before a call, `spawn`, `play`, `list` or `format`")
}
