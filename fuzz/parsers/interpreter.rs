//! PTX that is decoded and run. Whatever it does must end in a result, an error or a fault.

use warplab_device::{Budget, Buffer, Device, Error, Limits, Parameter, Shape};

pub fn run(bytes: &[u8]) -> bool {
    let (mut limits, mut budget) = (Limits::default(), Budget::default());
    (limits.reserve.heap_bytes, limits.reserve.pending_launches) = (1 << 12, 4);
    (budget.steps, budget.thread_bytes, budget.variable_bytes, budget.output_bytes) =
        (20_000, 1 << 22, 1 << 16, 1 << 12);
    let device = Device::ptx_with(&[], limits, budget);
    device.capture_output();
    if bytes.len().is_multiple_of(2) {
        device.set_seed(bytes.len() as u64);
        device.start_profile();
    }
    let Ok(kernel) = device.load("in", &String::from_utf8_lossy(bytes), "k") else { return false };
    let buffer = Buffer::zeroed(&device, 512).expect("it is small");
    let parameter = |bytes| if bytes == 8 { Parameter::Pointer(&buffer) } else { Parameter::Value(vec![1; bytes]) };
    let parameters: Vec<_> = kernel.parameter_sizes().into_iter().map(parameter).collect();
    // SAFETY: the interpreter checks every access.
    let outcome = unsafe { kernel.launch(Shape::new([2], [35]).with_shared_bytes(64), &parameters) };
    assert!(matches!(outcome, Ok(()) | Err(Error::Fault(_))), "{outcome:?}");
    assert!(device.take_output().len() <= budget.output_bytes);
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let module = |(items, body): (&str, &str)| {
        format!(
            ".version 6.3\n.address_size 64\n{items}\n.entry k(.param .u64 a, .param .align 4 .b8 s[8]) {{\n\
             .reg .pred p, q; .reg .b16 h; .reg .b32 r<4>; .reg .b64 d<4>;\n\
             mov.u32 r0, %tid.x; ld.param.u64 d0, [a]; ld.param.u32 r1, [s+4];\n{body}\n}}\n.file 1 \"a.cu\"\n"
        )
    };
    SEEDS.into_iter().map(module).map(String::into_bytes).collect()
}

/// What stands before the kernel, and its body.
const SEEDS: [(&str, &str); 6] = [
    (
        "",
        ".loc 1 2 3, inlined_at 1 1 1\nbfe.s32 r2, r1, r0, 8; bfi.b64 d1, d0, d0, r0, 9; div.s32 r2, r2, r0; mul.hi.u64 d1, d1, -1;
         shf.l.clamp.b32 r2, r1, r2, r0; mad.lo.cc.u32 r2, r2, r1, 0xff; addc.u32 r3, 0, 0; mov.b64 {r2, r3}, d1; bfind.s64 r2, d1;
         cvt.rz.f16.s64 h, d1; cvt.rpi.sat.u8.f16 h, h; fma.rm.ftz.f32 r2, r1, 0f3F800000, 1.5; sqrt.rz.f64 d1, d1;
         setp.ltu.or.f32 p|q, r2, r3, !p; selp.b32 r2, 1, r3, q; prmt.b32 r2, r1, r2, r3; testp.normal.f64 p, d1;",
    ),
    (
        ".const .u32 c[2] = {1, 2}; .global .u64 g = generic(c)+4; .extern .shared .b8 dynamic[];",
        ".shared .align 8 .b8 t[280]; .local .u64 l[2]; mov.u32 r2, t; mad.lo.u32 r2, r0, 8, r2; st.shared.v2.u32 [r2], {r0, 7};
         bar.sync 0; ld.shared.s16 r3, [t+8]; cvta.local.u64 d1, l; st.u64 [d1+8], d0; ld.global.u64 d1, [g]; ld.u32 r3, [d1];
         atom.global.cas.b32 r3, [d0], 0, r0; membar.gl; red.release.gpu.add.f32 [d0+4], 1.0; st.volatile.shared.u8 [dynamic], 1;",
    ),
    (
        "",
        "again: shfl.sync.down.b32 r2|p, r0, 0, 0x1f, -1; vote.sync.all.pred q, p, -1; match.any.sync.b32 r2, r1, -1;
         bar.warp.sync -1; bar.red.popc.u32 r2, 0, q; activemask.b32 r2; shr.u32 r1, r1, 9; setp.ne.u32 p, r1, 0; @p bra again;
         and.b32 r2, r0, 1; t: .branchtargets x, y; brx.idx r2, t; x: exit; y: @p trap;",
    ),
    (
        ".func (.param .b32 y) f(.param .b32 x) { .reg .pred p; .reg .b32 r; .local .b8 l[8]; ld.param.b32 r, [x];
         setp.eq.u32 p, r, 0; @p ret; { .param .b32 x; shr.u32 r, r, 1; st.param.b32 [x], r; call (y), f, (x); } }",
        ".param .b32 x; .param .b32 y; st.param.b32 [x], r0; mov.u64 d1, f; call (y), d1, (x), prototype; ld.param.b32 r2, [y];",
    ),
    (
        ".global .b8 t[12] = {37, 42, 100, 37, 46, 50, 103, 37, 115, 10};",
        ".param .b64 x; .param .b64 y; .param .b32 n; mov.u64 d1, t; st.param.b64 [x], d1; st.param.b64 [y], d0;
         call (n), vprintf, (x, y); st.param.b64 [x], 24; call (y), malloc, (x); call free, (y);",
    ),
    (
        ".entry child(.param .u64 a) .maxntid 8 { ret; }",
        ".param .b64 f; .param .b8 g[12]; .param .b32 n; .param .b64 b; mov.u64 d1, child; st.param.b64 [f], d1;
         st.param.v2.b32 [g], {1, 2}; st.param.b32 [g+8], 1; st.param.b32 [n], 0;
         call (b), __cudaCDP2GetParameterBufferV2, (f, g, g, n); ld.param.b64 d1, [b]; st.u64 [d1], d0; st.param.b64 [f], 3;
         call (n), __cudaCDP2LaunchDeviceV2, (b, f); call (n), __cudaCDP2GetLastError, ();",
    ),
];
