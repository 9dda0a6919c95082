/* The kernels of dense.h for each instruction set, and which of those this CPU has.
 *
 * A set defines a vector of LANES floats, and a panel is VECTORS of them wide. With ROWS rows, the
 * sums of a product then fill the registers. One with 8-bit products also defines `Bytes`.
 */
#include <math.h>
#include <string.h>

#include "dense.h"
#include "vector.h"

#define ROWS 6
#define PANEL (LANES * VECTORS)
#define BLOCK_BYTES 262144 /* of A's rows, which stay in the cache while the panels go by */
#define EACH(i, n) for (int i = 0; i < (n); i++)
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))

#if defined(__GNUC__)
#define INLINED static inline __attribute__((always_inline)) TARGET
#define NOT_INLINED __attribute__((noinline))
#define UNROLLED _Pragma("GCC unroll 16")
#define PARTLY_UNROLLED _Pragma("GCC unroll 4")
#else
#define INLINED static __forceinline
#define NOT_INLINED
#define UNROLLED
#define PARTLY_UNROLLED
#endif

/* Run a statement with `rows` as a constant, so that its loops are unrolled. */
#define WITH_CONSTANT(rows, function, ...)                                                         \
    switch (rows) {                                                                                \
        case 1: function(1, __VA_ARGS__); break;                                                   \
        case 2: function(2, __VA_ARGS__); break;                                                   \
        case 3: function(3, __VA_ARGS__); break;                                                   \
        case 4: function(4, __VA_ARGS__); break;                                                   \
        case 5: function(5, __VA_ARGS__); break;                                                   \
        default: function(6, __VA_ARGS__);                                                         \
    }

/* Compilers vectorise this, and not a comparison of floats. */
static inline float above_zero(float x) { return 0.5f * (x + fabsf(x)); }

#define NAMED(name) name##_portable
#define TARGET
#define VECTORS 2
#if defined(__GNUC__)
#define LANES 4
typedef float NAMED(Floats) __attribute__((vector_size(16), aligned(4), may_alias));
#else
#define LANES 1
typedef float NAMED(Floats);
#endif
#if defined(__aarch64__) && defined(__GNUC__)
#include <arm_neon.h>
#define MUL_ADD fmaf
#define ADD_TIMES(sum, a, b) sum = vfmaq_n_f32(sum, b, a)
#else
#define MUL_ADD(a, b, c) ((a) * (b) + (c))
#define ADD_TIMES(sum, a, b) sum += (a) * (b)
#endif
#include "dense_set.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

#define NAMED(name) name##_avx2
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8
#define VECTORS 2
typedef float NAMED(Floats) __attribute__((vector_size(32), aligned(4), may_alias));
#define MUL_ADD __builtin_fmaf
/* The inner steps are in assembly, because compilers reorder them until the registers run out. */
#define ADD_TIMES(sum, a, b)                                                                       \
    __asm__ volatile("vfmadd231ps %2, %1, %0" : "+x"(sum) : "x"(_mm256_set1_ps(a)), "x"(b))
#define Bytes __m256i
#define SPREAD _mm256_set1_epi32
#define ADD_BYTES(sum, a, b)                                                                       \
    do {                                                                                           \
        __m256i pairs;                                                                             \
        __asm__("vpmaddubsw %3, %2, %1\n\tvpaddw %1, %0, %0"                                       \
                : "+x"(sum), "=&x"(pairs) : "x"(a), "x"(b));                                       \
    } while (0)
#define ADD_WIDENED(total, sum) _mm256_add_epi32(total, _mm256_madd_epi16(sum, _mm256_set1_epi16(1)))
#include "dense_set.h"

#define NAMED(name) name##_avx512
#define TARGET __attribute__((target("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")))
#define LANES 16
#define VECTORS 4
typedef float NAMED(Floats) __attribute__((vector_size(64), aligned(4), may_alias));
#define MUL_ADD __builtin_fmaf
#define ADD_TIMES(sum, a, b)                                                                       \
    __asm__ volatile("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(_mm512_set1_ps(a)), "v"(b))
#if __GNUC__ >= 11
#define HAS_BFLOAT16 __builtin_cpu_supports("avx512bf16")
#define ADD_PAIRS(sum, a, b)                                                                       \
    __asm__ volatile("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(_mm512_set1_ps(a)), "v"(b))
#endif
#define Bytes __m512i
#define SPREAD _mm512_set1_epi32
#define ADD_BYTES(sum, a, b) __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b))
#include "dense_set.h"
#endif

#ifndef HAS_BFLOAT16
#define HAS_BFLOAT16 0
#endif

/* List the sets that this CPU can run, from the slowest, and return how many there are. */
static int usable_kernels(const Kernels **sets) {
    int n = 0;
    sets[n++] = &kernels_portable;
#if defined(__x86_64__) && defined(__GNUC__)
    if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))) return n;
    sets[n++] = &kernels_avx2;
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        sets[n++] = &kernels_avx512;
#endif
    return n;
}
