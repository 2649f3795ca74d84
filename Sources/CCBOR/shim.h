// libcbor's streaming decoder, as a function that returns one token. `cbor_load` is never used: it allocates
// whatever length the input declares.
#pragma once
#include <cbor.h>

#if CBOR_MAJOR_VERSION > 0 || CBOR_MINOR_VERSION >= 10
typedef uint64_t shim_length;
#else
typedef size_t shim_length;
#endif

typedef struct {
    /// The integer, length, count or tag number that the item's head holds.
    uint64_t argument;
    /// The bytes that the token took, a string's content included.
    size_t read;
    bool truncated;
    bool malformed;
} shim_token;

static inline void shim_8(void *token, uint8_t value) { ((shim_token *)token)->argument = value; }
static inline void shim_16(void *token, uint16_t value) { ((shim_token *)token)->argument = value; }
static inline void shim_32(void *token, uint32_t value) { ((shim_token *)token)->argument = value; }
static inline void shim_64(void *token, uint64_t value) { ((shim_token *)token)->argument = value; }
static inline void shim_count(void *token, shim_length count) { shim_64(token, count); }
static inline void shim_string(void *token, cbor_data data, shim_length count) { shim_64(token, count); }

static inline shim_token shim_next_token(const unsigned char *bytes, size_t count) {
    struct cbor_callbacks callbacks = cbor_empty_callbacks;
    callbacks.uint8 = callbacks.negint8 = shim_8;
    callbacks.uint16 = callbacks.negint16 = shim_16;
    callbacks.uint32 = callbacks.negint32 = shim_32;
    callbacks.uint64 = callbacks.negint64 = callbacks.tag = shim_64;
    callbacks.byte_string = callbacks.string = shim_string;
    callbacks.array_start = callbacks.map_start = shim_count;
    shim_token token = {0};
    struct cbor_decoder_result result = cbor_stream_decode(bytes, count, &callbacks, &token);
    token.read = result.read;
    token.truncated = result.status == CBOR_DECODER_NEDATA;
    token.malformed = !token.truncated && result.status != CBOR_DECODER_FINISHED;
    return token;
}
