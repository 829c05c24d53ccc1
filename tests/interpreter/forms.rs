//! Every form of the instructions that compute, as a few lines of PTX each.
//!
//! A form reads its operands from the registers `a`, `b`, `c` and `e`, and writes `d`. Each has a width in its name, as in
//! `a32`, or `p` for a predicate. `[own]` and `[tile]` are the thread's own eight bytes of global and shared memory.

/// How a result is compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Match {
    Bits,
    /// Bits, but one NaN of f64 is as good as another.
    Double,
    /// A float of so many bits, within a relative and an absolute error.
    Near(u32, f64, f64),
}

pub struct Form {
    pub code: String,
    /// The kind of value that each operand gets.
    pub operands: Vec<&'static str>,
    pub matches: Match,
}

const INTEGERS: [&str; 6] = ["s16", "u16", "s32", "u32", "s64", "u64"];
const FLOATS: [&str; 2] = ["f32", "f64"];
const ROUNDINGS: [&str; 4] = ["rn", "rz", "rm", "rp"];

/// The end of the name of a register that holds `ty`.
fn width(ty: &str) -> &str {
    match ty {
        "pred" => "p",
        "f16x2" | "angle" => "32",
        "s8" | "u8" => "16",
        _ => &ty[1..],
    }
}

#[derive(Default)]
struct Forms(Vec<Form>);

impl Forms {
    /// Adds each of `opcodes`, with `T` in it replaced by `ty`.
    fn add(&mut self, opcodes: &str, ty: &str, result: &str, operands: &[&'static str]) {
        let sources: String = "abce".chars().zip(operands).map(|(name, ty)| format!(", {name}{}", width(ty))).collect();
        for opcode in opcodes.split(' ') {
            self.code(format!("{} d{}{sources};", opcode.replace('T', ty), width(result)), result, operands);
        }
    }

    /// The same for instructions whose result and `count` operands all have the type `ty`.
    fn uniform(&mut self, opcodes: &str, ty: &'static str, count: usize) {
        self.add(opcodes, ty, ty, &vec![ty; count]);
    }

    fn code(&mut self, code: String, result: &str, operands: &[&'static str]) {
        let matches = if result == "f64" { Match::Double } else { Match::Bits };
        self.0.push(Form { code, operands: operands.to_vec(), matches });
    }

    fn approximate(&mut self, opcodes: &str, ty: &str, operands: &[&'static str], relative: i32, absolute: i32) {
        let first = self.0.len();
        self.add(opcodes, ty, ty, operands);
        let near = Match::Near(width(ty).parse().unwrap(), 2f64.powi(relative), 2f64.powi(absolute));
        self.0[first..].iter_mut().for_each(|form| form.matches = near);
    }

    fn integers(&mut self) {
        for ty in INTEGERS {
            self.uniform("add.T sub.T mul.lo.T mul.hi.T div.T rem.T min.T max.T", ty, 2);
            self.uniform("mad.lo.T mad.hi.T sad.T", ty, 3);
            self.add("shr.T", ty, ty, &[ty, "u32"]);
        }
        ["s16", "s32", "s64"].into_iter().for_each(|ty| self.uniform("neg.T abs.T", ty, 1));
        for (ty, wide) in INTEGERS.into_iter().zip(&INTEGERS[2..]) {
            self.add("mul.wide.T", ty, wide, &[ty; 2]);
            self.add("mad.wide.T", ty, wide, &[ty, ty, wide]);
        }
        self.uniform("add.sat.T sub.sat.T", "s32", 2);
        for ty in ["s32", "u32"] {
            self.uniform("mul24.lo.T mul24.hi.T", ty, 2);
            self.uniform("mad24.lo.T mad24.hi.T dp4a.T.s32 dp4a.T.u32", ty, 3);
            self.uniform("dp2a.lo.T.s32 dp2a.hi.T.u32", ty, 3);
            self.uniform("szext.clamp.T szext.wrap.T", ty, 2);
        }
        for (ty, w) in [("u32", 32), ("s32", 32), ("u64", 64)] {
            for code in [
                "add.cc.T d#, a#, b#; addc.cc.T d#, d#, c#; addc.T d#, d#, 0;",
                "sub.cc.T d#, a#, b#; subc.cc.T d#, d#, c#; subc.T d#, d#, 0;",
                "mad.lo.cc.T d#, a#, b#, c#; madc.hi.cc.T d#, a#, b#, d#; madc.lo.T d#, a#, c#, d#;",
            ] {
                self.code(code.replace('T', ty).replace('#', &w.to_string()), ty, &[ty; 3]);
            }
        }
    }

    fn bits(&mut self) {
        for ty in ["pred", "b16", "b32", "b64"] {
            self.uniform("and.T or.T xor.T", ty, 2);
            self.uniform("not.T mov.T", ty, 1);
        }
        for ty in ["b16", "b32", "b64"] {
            self.uniform("cnot.T", ty, 1);
            self.add("shl.T", ty, ty, &[ty, "u32"]);
            self.add("selp.T", ty, ty, &[ty, ty, "pred"]);
        }
        for ty in ["b32", "b64"] {
            self.add("popc.T clz.T", ty, "u32", &[ty]);
            self.uniform("brev.T", ty, 1);
            self.add("bfi.T", ty, ty, &[ty, ty, "x32", "x32"]);
        }
        for ty in &INTEGERS[2..] {
            self.add("bfind.T bfind.shiftamt.T", ty, "u32", &[ty]);
            self.add("bfe.T", ty, ty, &[ty, "x32", "x32"]);
        }
        self.uniform("shf.l.wrap.T shf.r.wrap.T shf.l.clamp.T shf.r.clamp.T prmt.T", "b32", 3);
        self.uniform("bmsk.clamp.T bmsk.wrap.T", "b32", 2);
        let find = "and.b32 b32, b32, 31; rem.s32 c32, c32, 20; fns.b32 d32, a32, b32, c32;";
        self.code(find.into(), "b32", &["b32"; 3]);
        for code in [
            "lop3.b32 d32, a32, b32, c32, 0xCA;",
            "lop3.b32 d32, a32, b32, c32, 0x1A;",
            "mov.b64 d64, {a32, b32};",
            "mov.b64 d64, {a16, b16, c16, e16};",
            "mov.b64 {_, d32}, a64;",
            "mov.b32 {d16, _}, a32;",
            "ld.global.s8 d32, [own];",
            "st.global.b64 [own], a64; ld.global.s16 d64, [own+2];",
            "st.shared.v2.b32 [tile], {a32, b32}; ld.shared.v4.u8 {d16, _, _, _}, [tile+4];",
        ] {
            self.code(code.into(), "b64", &["b64"; 4]);
        }
    }

    fn comparisons(&mut self) {
        for ty in INTEGERS.into_iter().chain(["f16", "f32", "f64"]) {
            self.add("setp.eq.T setp.ne.T setp.lt.T setp.le.T setp.gt.T setp.ge.T", ty, "pred", &[ty; 2]);
        }
        self.add("setp.lo.T setp.ls.T setp.hi.T setp.hs.T setp.eq.b32", "u32", "pred", &["u32"; 2]);
        for ty in FLOATS {
            let unordered = "setp.equ.T setp.neu.T setp.ltu.T setp.leu.T setp.gtu.T setp.geu.T setp.num.T setp.nan.T";
            self.add(unordered, ty, "pred", &[ty; 2]);
            let classes =
                "testp.finite.T testp.infinite.T testp.number.T testp.notanumber.T testp.normal.T testp.subnormal.T";
            self.add(classes, ty, "pred", &[ty]);
        }
        self.add("setp.lt.ftz.T setp.eq.ftz.T", "f32", "pred", &["f32"; 2]);
        self.add("setp.lt.and.T setp.lt.or.T setp.lt.xor.T", "s32", "pred", &["s32", "s32", "pred"]);
        self.add("set.lt.u32.T set.eq.ftz.s32.T", "f32", "u32", &["f32"; 2]);
        self.uniform("set.lt.T.T set.geu.T.T set.eq.ftz.T.T set.ne.u32.T", "f16x2", 2);
        // Unless it goes through memory, CUDA 13.0's assembler makes 1 of a 1.0 that is widened to 64 bits.
        for (set, ty, w) in [("set.gtu", "f32", 32), ("set.lt", "f16", 16)] {
            let through = format!("st.volatile.global.b{w} [own], d{w}; ld.volatile.global.b{w} d{w}, [own];");
            self.code(format!("{set}.{ty}.{ty} d{w}, a{w}, b{w}; {through}"), ty, &[ty; 2]);
        }
        self.add("slct.b32.T", "s32", "b32", &["b32", "b32", "s32"]);
        self.add("slct.b32.T slct.ftz.b32.T", "f32", "b32", &["b32", "b32", "f32"]);
        self.code("setp.lt.or.s32 cp|dp, a32, b32, !cp; selp.b32 d32, 1, 2, cp;".into(), "b32", &["s32"; 3]);
    }

    fn floats(&mut self) {
        for (ty, flavours) in [("f32", &["", ".ftz"][..]), ("f64", &[""])] {
            for flavour in flavours {
                let suffixed = |names: &str, round: &str| names.replace('T', &format!("{round}{flavour}.T"));
                for round in ROUNDINGS {
                    self.uniform(&suffixed("add.T sub.T mul.T div.T", round), ty, 2);
                    self.uniform(&suffixed("fma.T", round), ty, 3);
                    self.uniform(&suffixed("sqrt.T rcp.T", round), ty, 1);
                }
                self.uniform(&suffixed("addT mulT minT maxT", ""), ty, 2);
                self.uniform(&suffixed("negT absT", ""), ty, 1);
            }
            self.uniform("copysign.T", ty, 2);
            self.uniform("mad.rn.T", ty, 3);
        }
        self.uniform("add.sat.T mul.rz.sat.T", "f32", 2);
        self.uniform("fma.rn.sat.T", "f32", 3);
        for ty in ["f16", "f16x2"] {
            self.uniform("add.T sub.T mul.T add.ftz.T mul.sat.T", ty, 2);
            self.uniform("fma.rn.T", ty, 3);
            self.uniform("neg.T abs.T", ty, 1);
        }
        // The bounds are those of the PTX ISA, plus our own rounding.
        let roots = "rcp.approx.T rcp.approx.ftz.T sqrt.approx.T sqrt.approx.ftz.T rsqrt.approx.T rsqrt.approx.ftz.T";
        self.approximate(roots, "f32", &["f32"], -22, -148);
        self.approximate("ex2.approx.T ex2.approx.ftz.T", "f32", &["f32"], -21, -148);
        self.approximate("lg2.approx.T lg2.approx.ftz.T", "f32", &["f32"], -21, -22);
        self.approximate("sin.approx.T cos.approx.ftz.T", "f32", &["angle"], -23, -20);
        self.approximate("tanh.approx.T", "f32", &["f32"], -11, -148);
        self.approximate("div.approx.T div.approx.ftz.T div.full.T div.full.ftz.T", "f32", &["f32"; 2], -21, -148);
        self.approximate("rcp.approx.ftz.T rsqrt.approx.ftz.T", "f64", &["f64"], -19, -1022);
        self.approximate("rsqrt.approx.T", "f64", &["f64"], -51, -1022);
    }

    fn conversions(&mut self) {
        let integers = || INTEGERS.into_iter().chain(["s8", "u8"]);
        for from in integers() {
            for to in integers() {
                self.add(&format!("cvt.{to}.T"), from, to, &[from]);
                let bits = |ty: &str| ty[1..].parse::<u32>().unwrap();
                let holds_all = to == from || bits(to) > bits(from) && (to.starts_with('s') || from.starts_with('u'));
                if !holds_all {
                    self.add(&format!("cvt.sat.{to}.T"), from, to, &[from]);
                }
            }
        }
        for round in ROUNDINGS {
            for float in ["f16", "f32", "f64"] {
                for integer in integers() {
                    self.add(&format!("cvt.{round}.{float}.T"), integer, float, &[integer]);
                    self.add(&format!("cvt.{round}i.{integer}.T"), float, integer, &[float]);
                }
                self.uniform(&format!("cvt.{round}i.T.T"), float, 1);
            }
            for (to, from) in [("f16", "f32"), ("f16", "f64"), ("f32", "f64")] {
                self.add(&format!("cvt.{round}.{to}.T"), from, to, &[from]);
            }
            self.add(&format!("cvt.{round}i.ftz.s32.T cvt.{round}i.ftz.T.T"), "f32", "s32", &["f32"]);
            self.add(&format!("cvt.{round}.ftz.f32.T"), "f64", "f32", &["f64"]);
        }
        self.add("cvt.f32.T", "f16", "f32", &["f16"]);
        self.add("cvt.f64.T", "f16", "f64", &["f16"]);
        self.add("cvt.f64.T cvt.ftz.f64.T", "f32", "f64", &["f32"]);
        self.uniform("cvt.sat.T.T cvt.ftz.T.T", "f32", 1);
    }

    fn atomics(&mut self) {
        let updates = [
            ("add", "u32 s32 u64 f32 f64"),
            ("add.noftz", "f16 f16x2"),
            ("min max", "u32 s32 u64 s64"),
            ("inc dec", "u32"),
            ("and or xor exch cas", "b32 b64"),
        ];
        for (space, place) in [("global", "own"), ("shared", "tile")] {
            for (names, types) in updates {
                for (name, ty) in names.split(' ').flat_map(|name| types.split(' ').map(move |ty| (name, ty))) {
                    let (w, swap) =
                        (width(ty), if name == "cas" { format!(", c{}", width(ty)) } else { String::new() });
                    let code = format!(
                        "st.{space}.b{w} [{place}], a{w}; atom.{space}.{name}.{ty} e{w}, [{place}], b{w}{swap}; \
                         ld.{space}.b{w} d{w}, [{place}];"
                    );
                    self.code(code, ty, &[ty; 3]);
                }
            }
        }
        let old = "st.b32 [own], a32; red.add.u32 [own], b32; atom.exch.b32 d32, [own], c32;";
        self.code(old.into(), "u32", &["u32"; 3]);
    }

    fn warps(&mut self) {
        for mode in ["up", "down", "bfly", "idx"] {
            let code = format!("and.b32 c32, c32, 0x1f1f; shfl.sync.{mode}.b32 d32|dp, a32, b32, c32, -1;");
            self.code(code, "b32", &["b32"; 3]);
        }
        for code in [
            "vote.sync.ballot.b32 d32, ap, -1;",
            "vote.sync.all.pred dp, ap, -1;",
            "vote.sync.any.pred dp, !ap, -1;",
            "vote.sync.uni.pred dp, ap, -1;",
            "match.any.sync.b32 d32, b32, -1;",
            "match.all.sync.b64 d32|dp, a64, -1;",
            "bar.red.popc.u32 d32, 0, ap;",
            "bar.red.and.pred dp, 0, ap;",
            "bar.red.or.pred dp, 0, ap;",
            "mov.u32 a32, %lanemask_lt; mov.u32 b32, %lanemask_ge; mov.b64 d64, {a32, b32};",
            "mov.u32 a32, %lanemask_le; mov.u32 b32, %lanemask_gt; mov.b64 d64, {a32, b32};",
            "mov.u32 a32, %lanemask_eq; mov.u32 b32, %laneid; mov.b64 d64, {a32, b32};",
        ] {
            self.code(code.into(), "b32", &["b64", "b32"]);
        }
    }
}

pub fn all() -> Vec<Form> {
    let mut forms = Forms::default();
    let families = [
        Forms::integers,
        Forms::bits,
        Forms::comparisons,
        Forms::floats,
        Forms::conversions,
        Forms::atomics,
        Forms::warps,
    ];
    families.into_iter().for_each(|add| add(&mut forms));
    forms.0
}
