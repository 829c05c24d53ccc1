//! The kernels' PTX, and the commands that inspect it and the machine.
//!
//! Tests that start with `tools_` need `ptxas` and `nvdisasm`, and are ignored.

mod command;
mod doctor;
mod input;
mod kernels;

/// A module as other compilers write it, with a bounds check planted in its loop.
const SAMPLE: &str = r#"/* Squares values. { Braces in
   comments count for nothing. */
.version 6.3
.target sm_75
.address_size 64
.func (.param .b32 out) square(.param .b32 in)
{
    .reg .f32 %f<2>;
    ld.param.f32 %f0, [in];
    mul.f32 %f1, %f0, %f0;
    st.param.f32 [out], %f1;
    ret;
}
.visible .entry _Z7squaresPfj(.param .u64 values, .param .u32 count)
.maxntid 64, 2, 1
{
    .reg .pred %p<2>; .reg .b32 %r<2>; .reg .b64 %rd<1>; .reg .f32 %f<1>;
    .loc 1 1 0
    ld.param.u64 %rd0, [values];
    ld.param.u32 %r0, [count];
    mov.u32 %r1, 0;
again:
    .loc 1 2 0
    setp.ge.u32 %p0, %r1, 100; /* ret; */
    @%p0 bra panic;
    .loc 1 3 0
    ld.f32 %f0, [%rd0];
    { .param .b32 x; .param .b32 y;
      st.param.f32 [x], %f0;
      call.uni (y),
      square,
      (x);
      ld.param.f32 %f0, [y]; }
    st.global.f32 [%rd0], %f0;
    add.u32 %r1, %r1, 1;
    setp.lt.u32 %p1, %r1, %r0;
    @%p1 bra again;
    ret;
panic:
    trap;
}
.file 1 "squares.cu"
"#;

/// The cells of the table's row that starts with `label`.
#[track_caller]
fn row<'a>(table: &'a str, label: &str) -> Vec<&'a str> {
    let found = table.lines().find_map(|line| line.trim_start().strip_prefix(label)?.strip_prefix("  "));
    let cells = found.unwrap_or_else(|| panic!("no row {label:?} in\n{table}")).split("  ");
    cells.map(str::trim).filter(|cell| !cell.is_empty()).collect()
}
