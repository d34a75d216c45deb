//! The functions that a rewritten method calls, and the syntax for calling them. A script cannot call one itself: its
//! own call of such a name is rewritten like any other.

use std::num::NonZeroUsize;

use rhai::{ASTFlags, Engine, Expr, FnCallExpr, FnCallHashes, Ident, ImmutableString, Namespace, Position, Stmt};

/// A name, and how many arguments it takes, with the value that it is called on.
pub(super) type Hook = (&'static str, usize);

pub(super) const FUNCTION: Hook = ("jc_function", 2);
pub(super) const METHOD: Hook = ("jc_method", 3);
pub(super) const WEIGH: Hook = ("jc_weigh", 1);
pub(super) const POWER: Hook = ("jc_power", 2);
pub(super) const ENTER: Hook = ("jc_enter", 0);
pub(super) const CAUGHT: Hook = ("jc_caught", 1);

/// A call of each. It holds a hash that only the parser can make.
pub(super) struct Hooks([Box<FnCallExpr>; 6]);

impl Hooks {
    pub fn new(engine: &Engine) -> Self {
        Self([FUNCTION, METHOD, WEIGH, POWER, ENTER, CAUGHT].map(|(name, count)| {
            let parsed = engine.compile(format!("{name}({})", "0,".repeat(count))).expect("it is a plain call");
            let [Stmt::Expr(expr)] = parsed.statements() else { unreachable!("it is one expression") };
            let Expr::FnCall(call, _) = &**expr else { unreachable!("it is a plain call") };
            Box::new(FnCallExpr { hashes: FnCallHashes::from_native_only(call.hashes.native()), ..*call.clone() })
        }))
    }

    pub fn call(&self, (name, _): Hook, args: impl IntoIterator<Item = Expr>) -> Box<FnCallExpr> {
        let mut call = self.0.iter().find(|call| call.name == name).expect("each hook has a call").clone();
        call.args = args.into_iter().collect();
        call
    }

    /// Sets the variable that is `index` from the end of the scope to what `hook` makes of it.
    pub fn redefine(&self, name: &ImmutableString, index: usize, hook: Hook, flags: ASTFlags, pos: Position) -> Stmt {
        let old = Expr::Variable(Box::new((None, name.clone(), Namespace::NONE, 0)), None, pos);
        let new = Expr::FnCall(self.call(hook, [old]), pos);
        Stmt::Var(Box::new((Ident { name: name.clone(), pos }, new, NonZeroUsize::new(index))), flags, pos)
    }
}
