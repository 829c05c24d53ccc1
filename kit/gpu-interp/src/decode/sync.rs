//! Decodes barriers, shuffles and votes.

use super::operand::Argument;
use super::{Decoder, Result};
use crate::routine::{Meeting, Op, Shuffle, Special, Tally};
use crate::tokens::Number;
use crate::types::{Modifiers, Type};

impl<'a> Decoder<'a> {
    pub(super) fn sync(&mut self, name: &str, modifiers: &mut Modifiers, arguments: &[Argument<'a>]) -> Result {
        let (syncs, ty) = (modifiers.take("sync"), modifiers.take_type());
        let tally = modifiers.take_with(|mode| match mode {
            "ballot" | "popc" => Some(Tally::Whole),
            "all" | "and" => Some(Tally::All),
            "any" | "or" => Some(Tally::Any),
            "uni" => Some(Tally::Uniform),
            _ => None,
        });
        let name = if name == "barrier" { "bar" } else { name };
        while name == "bar" && modifiers.take_any(&["cta", "aligned"]).is_some() {}
        let (word, predicate, nowhere) = (Type::U32, Type::PREDICATE, Argument::Name("_", 0));

        // A barrier with a count of threads, for a part of the block, matches none of these.
        let (to, meeting) = match (name, syncs, tally, arguments) {
            ("activemask", false, None, [to]) => {
                let to = self.destination(to)?;
                self.emit(Op::Special { to, which: Special::ActiveMask });
                return Ok(());
            }
            ("bar", true, None, [mask]) if modifiers.take("warp") => {
                (&nowhere, Meeting::WarpBarrier { mask: self.source(mask, word)? })
            }
            ("bar", true, None, [Argument::Number(Number::Integer(0..16))]) => {
                (&nowhere, Meeting::Barrier { vote: self.constant(0), tally: Tally::Whole })
            }
            ("bar", false, Some(tally), [to, Argument::Number(Number::Integer(0..16)), vote])
                if modifiers.take("red") =>
            {
                (to, Meeting::Barrier { vote: self.source(vote, predicate)?, tally })
            }
            ("vote", true, Some(tally), [to, vote, mask]) => {
                (to, Meeting::Vote { mask: self.source(mask, word)?, vote: self.source(vote, predicate)?, tally })
            }
            ("match", true, Some(tally @ (Tally::All | Tally::Any)), [to, value, mask]) if let Some(ty) = ty => {
                let all = matches!(tally, Tally::All);
                (to, Meeting::Match { mask: self.source(mask, word)?, value: self.source(value, ty)?, ty, all })
            }
            ("shfl", true, None, [to, from @ ..])
                if let (Some(ty), Some(mode)) = (ty, modifiers.take_with(shuffle)) =>
            {
                let from = self.sources(from, &[ty, word, word, word])?;
                (to, Meeting::Shuffle { mode, value: from[0], lane: from[1], segments: from[2], mask: from[3] })
            }
            _ => return Err(self.wrong_operands()),
        };
        let to = self.destinations(to)?;
        self.emit(Op::Meet { meeting, to });
        Ok(())
    }
}

fn shuffle(mode: &str) -> Option<Shuffle> {
    Some(match mode {
        "up" => Shuffle::Up,
        "down" => Shuffle::Down,
        "bfly" => Shuffle::Butterfly,
        "idx" => Shuffle::Index,
        _ => return None,
    })
}
