//! Each form of each instruction gives what a GPU gives.
//!
//! `hopper.txt` has a line for each form: a hash of all its results on an H200 or, where they are approximate, some of
//! them. The test on a GPU writes such a file into the folder that `WARPLAB_TEST_RECORD` names.

use std::fmt::Write;
use std::{env, fs};

use warplab::device::{Buffer, Device, Parameter, Shape};

use super::forms::{self, Form, Match};
use super::operands::{CASES, operand};

/// The forms in one kernel. A driver takes a while over each kernel, and much longer over a huge one.
const BATCH: usize = 64;
/// Every so many of an approximate form's results are recorded.
const STRIDE: usize = 67;

fn kernel(forms: &[Form]) -> String {
    let mut ptx = String::from(
        ".version 7.6\n.target sm_75\n.address_size 64\n\
         .visible .entry forms(.param .u64 operands, .param .u64 results) {\n\
         .reg .pred ap, bp, cp, ep, dp; .reg .b16 a16, b16, c16, e16, d16; .reg .b32 a32, b32, c32, e32, d32, tile;\n\
         .reg .b64 a64, b64, c64, e64, d64, from, own; .shared .align 8 .b8 tiles[2048];\n\
         mov.u32 a32, %tid.x; mov.u32 b32, %ctaid.x; mad.lo.u32 b32, b32, 256, a32;\n\
         mov.u32 tile, tiles; mad.lo.u32 tile, a32, 8, tile;\n\
         ld.param.u64 from, [operands]; mad.wide.u32 from, b32, 32, from;\n\
         ld.param.u64 own, [results]; mad.wide.u32 own, b32, 8, own;\n",
    );
    for form in forms {
        for (name, offset) in "abce".chars().zip([0, 8, 16, 24]).take(form.operands.len()) {
            // Given a `cvt` to 32 bits, CUDA 13.0's assembler takes the wrong half for `atom.shared.add.f16x2`.
            let load = "ld.global.b64 #64, [from+@]; ld.global.b32 #32, [from+@]; cvt.u16.u64 #16, #64;\
                        and.b16 d16, #16, 1; setp.ne.b16 #p, d16, 0;\n";
            ptx += &load.replace('#', &name.to_string()).replace('@', &offset.to_string());
        }
        let (operands, results) = (32 * CASES, 8 * CASES);
        writeln!(
            ptx,
            "mov.pred dp, 0; mov.b16 d16, 0; mov.b32 d32, 0; mov.b64 d64, 0;\n{}\n\
             cvt.u64.u16 a64, d16; cvt.u64.u32 b64, d32; selp.b64 c64, 0x100000000, 0, dp;\n\
             or.b64 d64, d64, a64; or.b64 d64, d64, b64; or.b64 d64, d64, c64; st.global.b64 [own], d64;\n\
             add.u64 from, from, {operands}; add.u64 own, own, {results};",
            form.code
        )
        .unwrap();
    }
    ptx + "ret;\n}\n"
}

fn operands(form: &Form, case: usize) -> [u64; 4] {
    std::array::from_fn(|position| form.operands.get(position).map_or(0, |ty| operand(ty, position, case)))
}

/// The results of each form.
fn run(device: &Device, forms: &[Form]) -> Vec<Vec<u64>> {
    let mut all = Vec::new();
    for batch in forms.chunks(BATCH) {
        let inputs: Vec<_> = batch.iter().flat_map(|form| (0..CASES).map(|case| operands(form, case))).collect();
        let inputs = Buffer::<u8>::from_slice(device, bytemuck::cast_slice(&inputs)).unwrap();
        let outputs = Buffer::from_slice(device, &vec![0x85u8; 8 * CASES * batch.len()]).unwrap();
        let kernel = device.load("forms", &kernel(batch), "forms").unwrap_or_else(|error| panic!("{error}"));
        // SAFETY: each thread touches only its own elements of the two buffers.
        unsafe {
            kernel.launch(Shape::cover([CASES], [256]), &[Parameter::Pointer(&inputs), Parameter::Pointer(&outputs)])
        }
        .unwrap_or_else(|error| panic!("{error}"));
        let outputs: Vec<u64> = bytemuck::pod_collect_to_vec(&outputs.to_vec().unwrap());
        all.extend(outputs.chunks(CASES).zip(batch).map(|(results, form)| {
            let one_nan = |&bits: &u64| {
                if form.matches == Match::Double && f64::from_bits(bits).is_nan() { u64::MAX } else { bits }
            };
            results.iter().map(one_nan).collect()
        }));
    }
    all
}

fn agree(form: &Form, ours: u64, theirs: u64) -> bool {
    let Match::Near(bits, relative, absolute) = form.matches else { return ours == theirs };
    let [ours, theirs] =
        [ours, theirs].map(|it| if bits == 32 { f32::from_bits(it as u32).into() } else { f64::from_bits(it) });
    let is_near = theirs.is_finite() && (ours - theirs).abs() <= relative * theirs.abs() + absolute;
    is_near || ours == theirs || ours.is_nan() && theirs.is_nan()
}

/// What `hopper.txt` keeps of a form's results.
fn summary(form: &Form, results: &[u64]) -> Vec<u64> {
    match form.matches {
        Match::Near(..) => results.iter().copied().step_by(STRIDE).collect(),
        _ => vec![
            results.iter().fold(0, |hash: u64, bits| (hash.rotate_left(23) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15)),
        ],
    }
}

#[test]
fn every_form_gives_the_results_recorded_on_hopper() {
    let (forms, recorded) = (forms::all(), include_str!("hopper.txt"));
    let mut wrong = Vec::new();
    for ((form, results), line) in forms.iter().zip(run(&Device::ptx(&[]), &forms)).zip(recorded.lines()) {
        let theirs = line.strip_prefix(&form.code).expect("the record is of these forms").split_whitespace();
        let (ours, theirs): (_, Vec<_>) =
            (summary(form, &results), theirs.map(|hex| u64::from_str_radix(hex, 16).unwrap()).collect());
        if ours.len() != theirs.len() || !ours.into_iter().zip(theirs).all(|(ours, theirs)| agree(form, ours, theirs)) {
            wrong.push(&form.code);
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!(recorded.lines().count(), forms.len());
}

#[test]
#[ignore = "needs a GPU"]
fn every_form_gives_the_results_of_the_gpu() {
    let forms = forms::all();
    let (ours, theirs) = (run(&Device::ptx(&[]), &forms), run(&Device::gpu(0, &[]).unwrap(), &forms));
    let (mut record, mut report) = (String::new(), String::new());
    for ((form, ours), theirs) in forms.iter().zip(ours).zip(theirs) {
        let numbers: String = summary(form, &theirs).iter().map(|bits| format!(" {bits:x}")).collect();
        writeln!(record, "{}{numbers}", form.code).unwrap();
        let wrong: Vec<_> = (0..CASES).filter(|&case| !agree(form, ours[case], theirs[case])).collect();
        for &case in wrong.iter().step_by(wrong.len() / 6 + 1) {
            let (operands, ours, theirs) = (&operands(form, case)[..form.operands.len()], ours[case], theirs[case]);
            writeln!(report, "{} of {operands:x?} is {ours:x}, not {theirs:x} ({} wrong)", form.code, wrong.len())
                .unwrap();
        }
    }
    if let Some(folder) = env::var_os("WARPLAB_TEST_RECORD") {
        fs::write(std::path::Path::new(&folder).join("hopper.txt"), record).unwrap();
    }
    assert!(report.is_empty(), "{report}");
}
