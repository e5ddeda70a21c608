// SPDX-License-Identifier: GPL-2.0-only
//! Times blake2b/ and the blake2b_simd crate by turns, in one process. Given
//! "ROUNDS SIZE...", it prints "SIZE WAY OURS THEIRS": the best nanoseconds for a call.

use blake2b_simd::{blake2bp, many, Params};
use std::{hint::black_box, ptr::null, time::Instant};

type Digest = [u8; 32];
type Hash = fn(&[u8]) -> Digest;

/// Room for either context
type Ctx = std::mem::MaybeUninit<[u64; 256]>;

/// A struct blake2b_ext_params: 32 bytes of digest, no key, fanout 1 and depth 1
const PLAIN: &[u64; 8] = &[0x0101_0020, 0, 0, 0, 0, 0, 0, 0];

#[link(name = "blake2b")]
extern "C" {
    fn blake2b_detect_avx2() -> bool;
    fn blake2b_ext_init(ctx: &mut Ctx, params: &[u64; 8]) -> i32;
    fn blake2b_ext_update(ctx: &mut Ctx, input: *const u8, len: usize);
    fn blake2b_ext_final(ctx: &mut Ctx, out: &mut Digest);
    fn blake2bp_init(ctx: &mut Ctx, digest_len: usize, key: *const u8, key_len: usize) -> i32;
    fn blake2bp_update(ctx: &mut Ctx, input: *const u8, len: usize);
    fn blake2bp_final(ctx: &mut Ctx, out: &mut Digest);
    fn blake2b_ext_x4(
        params: &[u64; 8],
        inputs: &[*const u8; 4],
        lens: &[usize; 4],
        outs: &[*mut u8; 4],
    ) -> i32;
}

fn our_one(input: &[u8]) -> Digest {
    let (mut ctx, mut out) = (Ctx::uninit(), Digest::default());
    unsafe {
        blake2b_ext_init(&mut ctx, PLAIN);
        blake2b_ext_update(&mut ctx, input.as_ptr(), input.len());
        blake2b_ext_final(&mut ctx, &mut out);
    }
    out
}

fn our_bp(input: &[u8]) -> Digest {
    let (mut ctx, mut out) = (Ctx::uninit(), Digest::default());
    unsafe {
        blake2bp_init(&mut ctx, out.len(), null(), 0);
        blake2bp_update(&mut ctx, input.as_ptr(), input.len());
        blake2bp_final(&mut ctx, &mut out);
    }
    out
}

fn our_four(input: &[u8]) -> Digest {
    let mut outs = [Digest::default(); 4];
    let pointers = outs.each_mut().map(|out| out.as_mut_ptr());
    unsafe { blake2b_ext_x4(PLAIN, &[input.as_ptr(); 4], &[input.len(); 4], &pointers) };
    outs[3]
}

fn digest(hash: blake2b_simd::Hash) -> Digest {
    hash.as_bytes().try_into().unwrap()
}

fn their_one(input: &[u8]) -> Digest {
    digest(Params::new().hash_length(32).hash(input))
}

fn their_bp(input: &[u8]) -> Digest {
    digest(blake2bp::Params::new().hash_length(32).hash(input))
}

fn their_four(input: &[u8]) -> Digest {
    let mut params = Params::new();
    params.hash_length(32);
    let mut jobs = [input; 4].map(|input| many::HashManyJob::new(&params, input));
    many::hash_many(jobs.iter_mut());
    digest(jobs[3].to_hash())
}

fn time(hash: Hash, input: &[u8]) -> u128 {
    let repeat = (1usize << 18).div_ceil(input.len());
    let start = Instant::now();
    for _ in 0..repeat {
        black_box(hash(black_box(input)));
    }
    start.elapsed().as_nanos() / repeat as u128
}

fn main() {
    let args: Vec<usize> = std::env::args().skip(1).map(|arg| arg.parse().unwrap()).collect();
    let ways: [(&str, Hash, Hash); 3] =
        [("one", our_one, their_one), ("bp", our_bp, their_bp), ("four", our_four, their_four)];

    unsafe { blake2b_detect_avx2() };
    for &size in &args[1..] {
        let input: Vec<u8> = (0..size).map(|i| (i % 251) as u8).collect();
        for (way, ours, theirs) in ways {
            assert_eq!(ours(&input), theirs(&input), "the digests differ for {way}");
            let rounds = (0..args[0]).map(|_| (time(ours, &input), time(theirs, &input)));
            let best = rounds.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).unwrap();
            println!("{size} {way} {} {}", best.0, best.1);
        }
    }
}
