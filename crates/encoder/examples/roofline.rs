//! Prints how many 8-bit products a second the cores can add up with AVX-512 VNNI when they do nothing else, or
//! `null` without it. `RAYON_NUM_THREADS` sets the threads.

fn main() {
    println!("{}", serde_json::json!({ "products_per_second": products_per_second() }));
}

#[cfg(not(target_arch = "x86_64"))]
fn products_per_second() -> Option<f64> {
    None
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "a kernel")]
fn products_per_second() -> Option<f64> {
    use std::arch::x86_64::{_mm512_dpbusd_epi32, _mm512_set1_epi32};
    use std::hint::black_box;
    use std::time::Instant;

    /// Enough independent sums to hide the instruction's latency.
    const SUMS: usize = 16;
    const ROUNDS: usize = 30_000_000;

    #[target_feature(enable = "avx512f,avx512vnni")]
    fn multiply() {
        let factor = black_box(_mm512_set1_epi32(0x0102_0304));
        let mut sums = black_box([factor; SUMS]);
        for _ in 0..ROUNDS {
            for sum in &mut sums {
                *sum = _mm512_dpbusd_epi32(*sum, factor, factor);
            }
        }
        black_box(sums);
    }

    if !is_x86_feature_detected!("avx512vnni") {
        return None;
    }
    let run = |_| {
        let start = Instant::now();
        // SAFETY: the processor has the instructions.
        let threads = rayon::broadcast(|_| unsafe { multiply() }).len();
        (threads * ROUNDS * SUMS * 64) as f64 / start.elapsed().as_secs_f64()
    };
    (0..5).map(run).reduce(f64::max)
}
