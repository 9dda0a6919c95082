/* The kernels for the instruction set that dense_sets.h has just defined. */
#define Floats NAMED(Floats)

#include "dense_rows.h"
#include "dense_floats.h"
#ifdef Bytes
#include "dense_bytes.h"
#endif
#ifdef ADD_PAIRS
#include "dense_pairs.h"
#endif

#define QUOTED(name) #name
#define SPELLED(name) QUOTED(name)
static const Kernels NAMED(kernels) = {
    &SPELLED(NAMED())[1], PANEL, NAMED(pack), NAMED(multiply),
#ifdef Bytes
    NAMED(panel_bytes), NAMED(pack_bytes), NAMED(multiply_bytes),
#else
    NULL, NULL, NULL,
#endif
#ifdef ADD_PAIRS
    NAMED(pair_up), NAMED(multiply_pairs),
#else
    NULL, NULL,
#endif
    NAMED(softmax), NAMED(softmax_back), NAMED(gelu), NAMED(normalize), NAMED(normalize_back),
    NAMED(attend_once),
};

#undef Floats
#undef NAMED
#undef TARGET
#undef LANES
#undef VECTORS
#undef MUL_ADD
#undef ADD_TIMES
#undef ADD_PAIRS
#undef Bytes
#undef SPREAD
#undef ADD_BYTES
#undef ADD_WIDENED
