//! C's `printf`, on a format and arguments that lie in the device's memory.

/// Reads a number of so many bytes at an address.
pub type Memory<'m> = dyn FnMut(u64, usize) -> u64 + 'm;

/// A wider field or a longer precision is cut to this.
const WIDEST: usize = 4096;

/// The bytes at `address` up to a zero, or the first `most`.
pub fn string(address: u64, most: usize, memory: &mut Memory) -> Vec<u8> {
    (0..most as u64).map(|index| memory(address.wrapping_add(index), 1) as u8).take_while(|&byte| byte != 0).collect()
}

/// The text and the number of arguments in it. It stops once the text is longer than `room`.
pub fn format(format: u64, arguments: u64, room: usize, memory: &mut Memory) -> (Vec<u8>, u64) {
    let format = string(format, room.saturating_add(WIDEST), memory);
    let mut arguments = Arguments { memory, start: arguments, offset: 0, count: 0 };
    let (mut text, mut rest) = (Vec::new(), format.as_slice());
    while let Some((&byte, after)) = rest.split_first().filter(|_| text.len() <= room) {
        rest = after;
        match (byte == b'%').then(|| convert(after, &mut arguments, room.saturating_add(1))).flatten() {
            Some((field, after)) => {
                text.extend(field);
                rest = after;
            }
            None => text.push(byte),
        }
    }
    (text, arguments.count)
}

/// The arguments lie in a row, each at a multiple of its size.
struct Arguments<'a, 'm> {
    memory: &'a mut Memory<'m>,
    start: u64,
    offset: u64,
    count: u64,
}

impl Arguments<'_, '_> {
    fn next(&mut self, bytes: u64) -> u64 {
        let at = self.offset.next_multiple_of(bytes);
        (self.offset, self.count) = (at + bytes, self.count + 1);
        (self.memory)(self.start.wrapping_add(at), bytes as usize)
    }
}

/// Takes the bytes at the start of `text` that are among `wanted`.
fn take<'t>(text: &mut &'t [u8], wanted: &[u8]) -> &'t [u8] {
    let taken;
    (taken, *text) = text.split_at(text.iter().take_while(|byte| wanted.contains(byte)).count());
    taken
}

/// The field for the conversion at the start of `text`, which follows a `%`, and the text after that.
fn convert<'t>(mut text: &'t [u8], arguments: &mut Arguments, longest: usize) -> Option<(Vec<u8>, &'t [u8])> {
    let flags = take(&mut text, b"-+ #0");
    let flag = |flag: u8| flags.contains(&flag);
    let mut amount = |text: &mut &[u8]| match take(text, b"*") {
        [] => take(text, b"0123456789").iter().fold(0, |sum, digit| (10 * sum + i64::from(digit - b'0')).min(1 << 31)),
        _ => (arguments.next(4) as i32).into(),
    };
    let width = amount(&mut text);
    let precision = (!take(&mut text, b".").is_empty()).then(|| amount(&mut text));
    let precision = precision.and_then(|digits| usize::try_from(digits).ok()).map(|digits| digits.min(WIDEST));
    let unused_bits = match take(&mut text, b"hlzjt") {
        b"" => 32,
        b"h" => 48,
        b"hh" => 56,
        _ => 0,
    };
    let (&kind, text) = text.split_first()?;
    let sign = |negative: bool| match () {
        () if negative => "-",
        () if flag(b'+') => "+",
        () if flag(b' ') => " ",
        () => "",
    };
    let mut integer = || arguments.next(if unused_bits == 0 { 8 } else { 4 }) << unused_bits;
    let digits = |digits: String| match precision {
        Some(0) if digits == "0" => Vec::new(),
        _ => format!("{digits:0>0$}", precision.unwrap_or(0)).into_bytes(),
    };

    let (prefix, mut body, takes_zeros) = match kind {
        b'%' => return Some((vec![b'%'], text)),
        b'd' | b'i' => {
            let value = integer() as i64 >> unused_bits;
            (sign(value < 0), digits(value.unsigned_abs().to_string()), precision.is_none())
        }
        b'u' | b'o' | b'x' | b'X' => {
            let value = integer() >> unused_bits;
            let (prefix, body) = match kind {
                b'u' => ("", value.to_string()),
                b'o' => ("0", format!("{value:o}")),
                b'x' => ("0x", format!("{value:x}")),
                _ => ("0X", format!("{value:X}")),
            };
            (if flag(b'#') && value != 0 { prefix } else { "" }, digits(body), precision.is_none())
        }
        b'p' => ("0x", format!("{:x}", arguments.next(8)).into_bytes(), false),
        b'c' => ("", vec![arguments.next(4) as u8], false),
        b's' => match arguments.next(8) {
            0 => ("", b"(null)".to_vec(), false),
            address => ("", string(address, precision.unwrap_or(longest), arguments.memory), false),
        },
        b'f' | b'F' | b'e' | b'E' | b'g' | b'G' => {
            let value = f64::from_bits(arguments.next(8));
            let body = float(value.abs(), kind.to_ascii_lowercase(), precision.unwrap_or(6), flag(b'#'));
            let body = if kind.is_ascii_uppercase() { body.to_uppercase() } else { body };
            (sign(value.is_sign_negative()), body.into_bytes(), value.is_finite())
        }
        _ => return None,
    };
    let padding = (width.unsigned_abs() as usize).min(WIDEST).saturating_sub(prefix.len() + body.len());
    let (before, zeros, after) = match () {
        () if flag(b'-') || width < 0 => (0, 0, padding),
        () if flag(b'0') && takes_zeros => (0, padding, 0),
        () => (padding, 0, 0),
    };
    let mut field = [" ".repeat(before), prefix.into(), "0".repeat(zeros)].concat().into_bytes();
    field.append(&mut body);
    field.resize(field.len() + after, b' ');
    Some((field, text))
}

/// `%f`, `%e` or `%g` of a magnitude.
fn float(value: f64, kind: u8, precision: usize, keeps_zeros: bool) -> String {
    if !value.is_finite() {
        return value.to_string().to_lowercase();
    } else if kind == b'f' {
        return format!("{value:.precision$}");
    }
    let decimals = if kind == b'g' { precision.max(1) - 1 } else { precision };
    let scientific = format!("{value:.decimals$e}");
    let (mantissa, exponent) = scientific.split_once('e').expect("the format has an exponent");
    let exponent: i64 = exponent.parse().expect("an exponent is a number");
    let trim = |digits: &str| match kind == b'g' && !keeps_zeros && digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    if kind == b'g' && (-4..=decimals as i64).contains(&exponent) {
        trim(&format!("{value:.0$}", (decimals as i64 - exponent) as usize))
    } else {
        format!("{}e{exponent:+03}", trim(mantissa))
    }
}

#[cfg(test)]
mod tests {
    /// `format` lies at address 8192, and the arguments at 0.
    fn print(format: &str, arguments: &[u8]) -> String {
        let mut bytes = arguments.to_vec();
        bytes.resize(8192, 0);
        bytes.extend(format.bytes().chain([0]));
        let mut memory =
            |at: u64, len: usize| bytes[at as usize..][..len].iter().rfold(0, |high, &low| high << 8 | u64::from(low));
        String::from_utf8(super::format(8192, 0, 100, &mut memory).0).unwrap()
    }

    #[test]
    fn numbers_are_printed_as_c_prints_them() {
        let integers = [-5i32, 255, 7, 3, 42, -1].map(i32::to_le_bytes).concat();
        assert_eq!(print("%05d|%#x|%-3u|%*d|%hu|%%|%y", &integers), "-0005|0xff|7  | 42|65535|%|%y");
        let floats = [2.5, -1e-3, 1e6, 123456.0, 1e-4, f64::INFINITY].map(f64::to_le_bytes).concat();
        assert_eq!(print("%+6.2f|%e|%g|%g|%g|%04F", &floats), " +2.50|-1.000000e-03|1e+06|123456|0.0001| INF");
    }

    #[test]
    fn a_wide_argument_lies_at_a_multiple_of_its_size() {
        let arguments = [1u64, 1 << 40, 8192].map(u64::to_le_bytes).concat();
        assert_eq!(print("%d %lld %.2s", &arguments), "1 1099511627776 %d");
    }
}
