//! Decodes loads, stores, atomics, fences and conversions of addresses.

use gpu_sim::front::{Action, Atomic, Scope};

use super::operand::{Argument, Location};
use super::{Decoder, Result};
use crate::address;
use crate::alu::lanewise;
use crate::declarations::Space;
use crate::routine::{Access, Op, Operand, Update};
use crate::types::{Kind, Modifiers, Type};

impl<'a> Decoder<'a> {
    pub(super) fn memory(&mut self, name: &str, modifiers: &mut Modifiers, arguments: &[Argument<'a>]) -> Result {
        let space = modifiers.take_with(Space::named);
        let scope = modifiers.take_any(&["cta", "gl", "gpu", "sys"]);
        let scope = if scope == Some("cta") { Scope::Block } else { Scope::Device };
        let order = modifiers.take_any(&["volatile", "relaxed", "acquire", "release", "acq_rel", "sc"]);
        let ordered = |action| {
            let (acquire, release) =
                (matches!(order, Some("acquire" | "acq_rel")), matches!(order, Some("release" | "acq_rel")));
            Atomic { action, scope, acquire, release }
        };
        // These only advise the caches.
        while modifiers.take_any(&["weak", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"]).is_some()
            || modifiers.take_with(|hint| hint.strip_prefix("L1::").or(hint.strip_prefix("L2::"))).is_some()
        {}
        let width = modifiers.take_any(&["v2", "v4"]).map_or(1, |vector| if vector == "v2" { 2 } else { 4 });
        let ty = modifiers.take_type().filter(|ty| ty.kind != Kind::Predicate && width * ty.bytes() <= 16);

        let op = match (name, ty, arguments) {
            ("fence" | "membar", None, []) if matches!(order, None | Some("sc" | "acq_rel")) => Op::Fence(scope),
            ("ld" | "ldu", Some(ty), [to, address]) if to.elements().len() == width => Op::Load {
                access: self.access(address, space, ty, order.map(|_| ordered(Action::AtomicRead)))?,
                to: to.elements().iter().map(|to| self.destination(to)).collect::<Result<_>>()?,
            },
            ("st", Some(ty), [address, from]) => Op::Store {
                access: self.access(address, space, ty, order.map(|_| ordered(Action::AtomicWrite)))?,
                from: self.sources(from.elements(), &vec![ty; width])?,
            },
            ("atom", Some(ty), [_, address, from @ ..]) | ("red", Some(ty), [address, from @ ..]) if width == 1 => {
                modifiers.take("noftz");
                let update = modifiers.take_with(update).filter(|&update| update == Update::Add || !ty.is_float());
                let update = update.ok_or_else(|| self.unsupported())?;
                let from = self.sources(from, &vec![ty; 1 + usize::from(update == Update::CompareAndSwap)])?;
                Op::Atomic {
                    access: self.access(address, space, ty, Some(ordered(Action::Atomic)))?,
                    update,
                    to: if name == "atom" { self.destination(&arguments[0])? } else { self.scopes.temporary() },
                    from: [from[0], from[from.len() - 1]],
                }
            }
            ("cvta", Some(Type::U64), [to, from]) if let Some(space) = space => {
                let (window, from, to) = (address::window(space), self.source(from, Type::U64)?, self.destination(to)?);
                let shift = if modifiers.take("to") { window.wrapping_neg() } else { window };
                self.apply(lanewise([Type::U64], move |[address]| address.wrapping_add(shift)), to, &[from]);
                return Ok(());
            }
            ("isspacep", None, [to, from]) if let Some(space) = space.filter(|&space| space != Space::Constant) => {
                let (from, to) = (self.source(from, Type::U64)?, self.destination(to)?);
                self.apply(
                    lanewise([Type::U64], move |[generic]| (address::resolve(generic).0 == space).into()),
                    to,
                    &[from],
                );
                return Ok(());
            }
            _ => return Err(self.unsupported()),
        };
        self.emit(op);
        Ok(())
    }

    fn access(
        &mut self,
        address: &Argument<'a>,
        space: Option<Space>,
        ty: Type,
        atomic: Option<Atomic>,
    ) -> Result<Access> {
        let Argument::Memory(base, offset) = *address else { return Err(self.wrong_operands()) };
        let absolute = Access { space, base: self.constant(0), base_mask: 0, offset, in_frame: false, ty, atomic };
        let Some(base) = base else { return Ok(absolute) };
        if let Some((register, width)) = self.scopes.register(base) {
            return Ok(Access { base: Operand::Register(register), base_mask: width.mask(), ..absolute });
        }
        let Location { space: home, address, in_frame } = self.locate(base)?;
        if space.is_some_and(|space| space != home && !(space == Space::Parameter && in_frame)) {
            return Err(self.error("the variable lies in another state space than the instruction names"));
        }
        Ok(Access { space: Some(home), offset: address.wrapping_add(offset), in_frame, ..absolute })
    }
}

fn update(name: &str) -> Option<Update> {
    Some(match name {
        "add" => Update::Add,
        "min" => Update::Min,
        "max" => Update::Max,
        "and" => Update::And,
        "or" => Update::Or,
        "xor" => Update::Xor,
        "exch" => Update::Exchange,
        "cas" => Update::CompareAndSwap,
        "inc" => Update::Increment,
        "dec" => Update::Decrement,
        _ => return None,
    })
}
