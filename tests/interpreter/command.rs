//! `warplab run`

use warplab::PTX;
use warplab_app::files::Source;
use warplab_app::files::npy::{Scalar, Tensor};

use super::module;
use crate::support::command::Folder;

pub fn save<T: bytemuck::Pod>(folder: &Folder, name: &str, shape: &[usize], values: &[T]) {
    let (scalar, mut file) = (Scalar::named(std::any::type_name::<T>()).unwrap(), Vec::new());
    Tensor { scalar, shape: shape.into(), bytes: bytemuck::cast_slice(values).into() }.write(&mut file).unwrap();
    folder.write(name, file);
}

pub fn open<T: bytemuck::Pod>(folder: &Folder, name: &str) -> (Vec<usize>, Vec<T>) {
    let tensor = Tensor::read(&mut Source::open(&folder.path(name)).unwrap()).unwrap();
    assert_eq!(tensor.scalar.name, std::any::type_name::<T>());
    (tensor.shape, bytemuck::pod_collect_to_vec(&tensor.bytes))
}

fn shipped(name: &str) -> Folder {
    Folder::with("m.ptx", PTX.iter().find(|module| module.name == name).unwrap().ptx)
}

const SCALE: &str = ".version 6.3\n.target sm_75\n.address_size 64
.visible .entry _ZN2my5scaleEPff4pair(.param .u64 values, .param .f32 factor, .param .align 4 .b8 pair[8]) {
    .reg .b32 i, x, a, b; .reg .b64 at;
    mov.u32 i, %tid.x; ld.param.u64 at, [values]; mad.wide.u32 at, i, 4, at;
    ld.param.f32 a, [factor]; ld.param.f32 b, [pair+4]; ld.global.f32 x, [at]; fma.rn.f32 x, x, a, b; st.global.f32 [at], x;
}";

fn scales(device: &str) {
    let folder = Folder::with("k.ptx", SCALE);
    save(&folder, "a.npy", &[3], &[1f32, 2.0, 3.0]);
    let line =
        format!("warplab run k.ptx scale --device {device} --grid 1 --block 3 inout=a.npy:b.npy f32=-2 u8=1,f32=0.5");
    folder.run(&format!("{line} --repeats 2")).succeeds().prints("").says("median of 2");
    assert_eq!(open(&folder, "b.npy"), (vec![3], vec![-1.5f32, -3.5, -5.5]));
}

#[test]
fn a_bare_pointer_a_number_and_a_struct_reach_a_kernel_named_as_in_cpp() {
    scales("ptx");
}

#[test]
#[ignore = "needs a GPU"]
fn the_same_command_runs_on_the_gpu() {
    scales("gpu");
}

#[test]
fn an_array_fills_all_of_a_view_whose_rows_are_padded() {
    let folder = shipped("heat");
    save(&folder, "a.npy", &[2, 3], &[0f32, 8.0, 0.0, 0.0, 0.0, 0.0]);
    let line = "warplab run m.ptx heat_textbook_f32 --grid 1 --block 4,4 in=a.npy out=b.npy:f32:2x3 f32=0.125";
    folder.run(&format!("{line} --profile --seed 3")).succeeds().says("device: ptx").says("global store");
    assert_eq!(open(&folder, "b.npy"), (vec![2, 3], vec![1f32, 4.0, 1.0, 0.0, 1.0, 0.0]));
}

#[test]
fn a_wrong_command_shows_the_right_one_and_writes_nothing() {
    let folder = shipped("lessons");
    save(&folder, "a.npy", &[256], &[7u32; 256]);
    save(&folder, "f.npy", &[256], &[7f32; 256]);
    let right = "such as: in=input.npy out=output.npy:u32:1024";
    for (rest, code, message) in [
        ("lesson_in_place_fixed in=a.npy", 2, right),
        (
            "lesson_in_place_fixed in=f.npy out=b.npy:u32:256",
            2,
            "argument 1 (input: Slice<u32>) cannot take an array of f32",
        ),
        ("lesson_in_place_fixed u32=7 out=b.npy:u32:256", 2, "is a buffer, not a number"),
        ("lesson_in_place_fixed out=c.npy:u32:256 out=b.npy:u32:256", 2, "is read-only"),
        ("lesson_in_place_fixed in=a.npy out=a.npy:u32:256", 2, "would replace the input a.npy"),
        ("lesson_in_place_fixed in=a.npy out=m.ptx:u32:256", 2, "ends in .npy"),
        ("lesson_in_place_fixed in=a.npy out=b.npy:u32:99999999999x99999999999", 1, "an array of"),
        ("lesson_in_place_fixed in=a.npy out=b.npy:u32:256 --device sim", 2, "use --device ptx"),
        ("lesson_read_after_write_fixed in=a.npy out=b.npy:u32:300", 1, "must be an inout"),
        ("lesson_read_after_write in=a.npy out=b.npy:u32:256", 1, "data race in kernel lesson_read_after_write"),
        ("in=a.npy out=b.npy:u32:256", 2, "has several kernels; name one of lesson_"),
        ("lesson in=a.npy", 2, "has no kernel called \"lesson\""),
        ("lesson_in_place_fixed a.npy", 2, "a.npy: expected a number"),
    ] {
        folder.run(&format!("warplab run m.ptx --device ptx --grid 1 --block 256 {rest}")).exits(code).says(message);
        assert_eq!(folder.names(), ["a.npy", "f.npy", "m.ptx"]);
    }
}

#[test]
fn what_a_kernel_prints_stays_text_and_comes_before_its_fault() {
    let print =
        ".extern .func (.param .b32 n) vprintf(.param .b64 a, .param .b64 b); .global .b8 text[4] = {27, 99, 10};";
    let body = ".param .b64 a; .param .b32 n; mov.u64 rd0, text; st.param.b64 [a], rd0; call (n), vprintf, (a, a);\nagain: bra again;";
    let folder = Folder::with("k.ptx", module(print, body));
    folder
        .run("warplab run k.ptx --grid 1 --block 1 --max-steps 1000 u64=0")
        .exits(1)
        .prints("\\u{1b}c\n")
        .says("k.ptx:7");
}

#[test]
fn an_exercise_runs_checks_and_profiles_its_ptx() {
    let folder = Folder::with("init", "9 7\n4 3 100\n");
    let ran = folder.run("warplab heat init --steps 3 -d 0.1 --device ptx --kernel textbook --check --profile");
    ran.succeeds().says("device: ptx").says("check passed").says("profile of heat_textbook_f64");
}
