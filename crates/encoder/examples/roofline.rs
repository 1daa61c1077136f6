//! Prints, for each x86 kernel that runs here, how many 8-bit products a second the cores can add up with its
//! instructions when they do nothing else. `RAYON_NUM_THREADS` sets the threads.

fn main() {
    println!("{}", serde_json::json!({ "products_per_second": products_per_second() }));
}

#[cfg(not(target_arch = "x86_64"))]
fn products_per_second() -> serde_json::Value {
    serde_json::json!({})
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "a kernel")]
fn products_per_second() -> serde_json::Value {
    use std::time::Instant;

    const ROUNDS: usize = 30_000_000;
    /// Enough independent sums to hide the instructions' latency.
    const SUMS: usize = 12;

    /// In assembly, as the compiler would see through products of constants.
    macro_rules! rate {
        ($feature:tt, $products:literal, $($step:literal),+) => {
            is_x86_feature_detected!($feature).then(|| {
                let multiply = |_: rayon::BroadcastContext<'_>| {
                    // SAFETY: the processor has the instructions, and they change only registers that a call may change.
                    unsafe {
                        std::arch::asm!("2:", ".irp sum,0,1,2,3,4,5,6,7,8,9,10,11", $($step,)+ ".endr", "dec rax", "jnz 2b",
                            "vzeroupper", inout("rax") ROUNDS => _, clobber_abi("sysv64"));
                    }
                };
                let run = |_| {
                    let start = Instant::now();
                    (rayon::broadcast(multiply).len() * ROUNDS * SUMS * $products) as f64 / start.elapsed().as_secs_f64()
                };
                (0..5).map(run).fold(0.0, f64::max)
            })
        };
    }
    serde_json::json!({
        "avx512-vnni": rate!("avx512vnni", 64, r"vpdpbusd zmm\sum, zmm14, zmm15"),
        "avx-vnni": rate!("avxvnni", 32, r"{{vex}} vpdpbusd ymm\sum, ymm14, ymm15"),
        "avx2": rate!("avx2", 32, "vpmaddubsw ymm12, ymm14, ymm15", "vpmaddwd ymm12, ymm12, ymm13", r"vpaddd ymm\sum, ymm\sum, ymm12"),
    })
}
