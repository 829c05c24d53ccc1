//! PTX's types, and the modifiers of an opcode.

use crate::tokens::Number;

/// How an instruction reads a register's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bits,
    Unsigned,
    Signed,
    Float,
    /// `.f16x2`
    HalfPair,
    Predicate,
}

/// Every register has 64 bits here, and those beyond its type's width hold anything: each reader cuts them off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub bits: u32,
}

impl Type {
    pub const PREDICATE: Self = Self { kind: Kind::Predicate, bits: 1 };
    pub const U32: Self = Self { kind: Kind::Unsigned, bits: 32 };
    pub const U64: Self = Self { kind: Kind::Unsigned, bits: 64 };
    pub const F16: Self = Self { kind: Kind::Float, bits: 16 };
    pub const F32: Self = Self { kind: Kind::Float, bits: 32 };
    pub const F64: Self = Self { kind: Kind::Float, bits: 64 };

    /// The type called `name`, without its dot.
    pub fn named(name: &str) -> Option<Self> {
        let kind = match name.as_bytes() {
            b"pred" => return Some(Self::PREDICATE),
            b"f16x2" => return Some(Self { kind: Kind::HalfPair, bits: 32 }),
            b"f8" => return None,
            [b'b', ..] => Kind::Bits,
            [b'u', ..] => Kind::Unsigned,
            [b's', ..] => Kind::Signed,
            [b'f', ..] => Kind::Float,
            _ => return None,
        };
        ["8", "16", "32", "64"].iter().position(|&bits| bits == &name[1..]).map(|power| Self { kind, bits: 8 << power })
    }

    pub fn bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::HalfPair)
    }

    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// A register's value, extended to 64 bits by its sign or by zeros.
    #[inline]
    pub fn extend(self, register: u64) -> u64 {
        let sign = u64::from(self.kind == Kind::Signed) << (self.bits - 1);
        ((register & self.mask()) ^ sign).wrapping_sub(sign)
    }

    /// A register's value as a whole number.
    #[inline]
    pub fn integer(self, register: u64) -> i128 {
        let value = self.extend(register);
        if self.kind == Kind::Signed { (value as i64).into() } else { value.into() }
    }

    /// A number that compares as the register's value does.
    #[inline]
    pub fn key(self, register: u64) -> u64 {
        (register << (64 - self.bits)) ^ (u64::from(self.kind == Kind::Signed) << 63)
    }

    /// The whole number of this type that is nearest to `value`.
    #[inline]
    pub fn saturate(self, value: i128) -> u64 {
        let least = if self.kind == Kind::Signed { -1 << (self.bits - 1) } else { 0 };
        value.clamp(least, least + i128::from(self.mask())) as u64
    }

    /// The bits of `number` as an operand of this type, if it can be one.
    pub fn literal(self, number: Number) -> Option<u64> {
        match (number, self.kind, self.bits) {
            (Number::Integer(value), Kind::Predicate, _) => Some((value != 0).into()),
            (Number::Integer(value), ..) => (!self.is_float()).then_some(value),
            (Number::Single(value), Kind::Float | Kind::Bits, 32) => Some(value.to_bits().into()),
            (Number::Double(value), Kind::Float | Kind::Bits, 64) => Some(value.to_bits()),
            (Number::Double(value), Kind::Float, 32) => Some((value as f32).to_bits().into()),
            _ => None,
        }
    }
}

/// What follows an instruction's name. Decoding takes out those that it understands, and any that is left makes the
/// instruction unsupported.
#[derive(Clone)]
pub struct Modifiers<'a>(Vec<&'a str>);

impl<'a> Modifiers<'a> {
    /// An opcode's name and modifiers.
    pub fn split(opcode: &'a str) -> (&'a str, Self) {
        let mut parts = opcode.split('.');
        (parts.next().unwrap_or(""), Self(parts.collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the first one that `meaning` knows.
    pub fn take_with<T>(&mut self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (at, found) = self.0.iter().enumerate().find_map(|(at, modifier)| Some((at, meaning(modifier)?)))?;
        self.0.remove(at);
        Some(found)
    }

    pub fn take_any(&mut self, names: &[&str]) -> Option<&'a str> {
        self.take_with(|modifier| names.contains(&modifier).then_some(modifier))
    }

    pub fn take(&mut self, name: &str) -> bool {
        self.take_any(&[name]).is_some()
    }

    pub fn take_type(&mut self) -> Option<Type> {
        self.take_with(Type::named)
    }
}
