// SPDX-License-Identifier: GPL-2.0-only
//! Times our library, the blake3 crate and the blake3-servil crate by turns, in one
//! process. Given "ROUNDS SIZE:WINDOW...", it prints "OURS UPSTREAM SERVIL" for each:
//! the best nanoseconds to hash SIZE bytes, which move on through WINDOW bytes.

use blake3_servil::{performance, Mode};
use std::{hint::black_box, time::Instant};

type Digest = [u8; 32];
type Blocks = [performance::Block];

#[link(name = "blake3-linux", kind = "static", modifiers = "+whole-archive")]
extern "C" {
    fn blake3(input: *const u8, len: usize, out: &mut Digest);
}

fn ours(input: &Blocks) -> Digest {
    let mut out = Digest::default();
    unsafe { blake3(input.as_ptr().cast(), size_of_val(input), &mut out) };
    out
}

fn upstream(input: &Blocks) -> Digest {
    *blake3::hash(performance::Block::bytes(input)).as_bytes()
}

/// Its fastest call, which needs aligned input. So all three get that.
fn servil(input: &Blocks) -> Digest {
    *performance::hash(Mode::Plain, input, size_of_val(input)).as_bytes()
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let rounds: usize = args[0].parse().unwrap();
    let hashes: [fn(&Blocks) -> Digest; 3] = [ours, upstream, servil];

    blake3_servil::initialize();
    for (size, window) in args[1..].iter().map(|arg| arg.split_once(':').unwrap()) {
        let [size, window] = [size, window].map(|bytes| bytes.parse::<usize>().unwrap() / 64);
        let memory: Vec<_> = (0..window).map(|i| performance::Block([(i % 251) as u8; 64])).collect();
        let digests = hashes.map(|hash| hash(&memory[..size]));
        assert_eq!(digests, [digests[1]; 3], "the digests differ");

        let mut inputs = memory.chunks_exact(size).cycle();
        let mut best = [u128::MAX; 3];
        for _ in 0..rounds {
            for (hash, best) in hashes.iter().zip(&mut best) {
                let (input, start) = (inputs.next().unwrap(), Instant::now());
                black_box(hash(black_box(input)));
                *best = start.elapsed().as_nanos().min(*best);
            }
        }
        println!("{} {} {}", best[0], best[1], best[2]);
    }
}
