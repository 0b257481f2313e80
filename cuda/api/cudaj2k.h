/* The C interface of cudaj2k: tensors in an application's memory, DLPack, and HTJ2K from DCT blocks. */
#ifndef CUDAJ2K_H
#define CUDAJ2K_H

/* NOLINTBEGIN(modernize-*, performance-enum-size, bugprone-reserved-identifier): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUDAJ2K_API __attribute__((visibility("default")))

typedef enum {
  CUDAJ2K_OK,
  CUDAJ2K_REFUSED, /* An argument is wrong, or past a limit. */
  CUDAJ2K_FAILED,  /* The device failed, or memory ran out. */
  CUDAJ2K_BAD_ITEM /* Some pictures could not be used. The others were. */
} cudaj2k_status;

/* Why this thread's last call did not return CUDAJ2K_OK. It lasts until the thread's next call. */
CUDAJ2K_API const char* cudaj2k_last_error(void);

typedef enum { CUDAJ2K_BACKEND_CUDA, CUDAJ2K_BACKEND_CPU } cudaj2k_backend;

/* A device, with its working memory. One thread uses it at a time. */
typedef struct cudaj2k_context cudaj2k_context;

/* On a GPU it works in the primary CUDA context of `cuda_device_id`. */
CUDAJ2K_API cudaj2k_status cudaj2k_open(cudaj2k_backend backend, int cuda_device_id,
                                        cudaj2k_context** context);
/* Works in another CUcontext, which has to outlive it and its results. */
CUDAJ2K_API cudaj2k_status cudaj2k_open_in(void* cuda_context, cudaj2k_context** context);
CUDAJ2K_API void cudaj2k_close(cudaj2k_context* context);

/* ---- Tensors. The choices mean what the properties of cudaj2kmlconvert do. ---- */

struct _GstSample;
struct DLManagedTensor;

typedef enum { CUDAJ2K_LAYOUT_NCHW, CUDAJ2K_LAYOUT_NHWC } cudaj2k_layout;

typedef enum {
  CUDAJ2K_NORMALIZATION_INTEGER,
  CUDAJ2K_NORMALIZATION_RAW,
  CUDAJ2K_NORMALIZATION_UNIT,
  CUDAJ2K_NORMALIZATION_MEAN_STD
} cudaj2k_normalization;

/* The first three go with the integer normalization, and the others with the rest. */
typedef enum {
  CUDAJ2K_DTYPE_UINT8,
  CUDAJ2K_DTYPE_UINT16,
  CUDAJ2K_DTYPE_INT16,
  CUDAJ2K_DTYPE_FLOAT32,
  CUDAJ2K_DTYPE_FLOAT16,
  CUDAJ2K_DTYPE_BFLOAT16
} cudaj2k_dtype;

typedef enum { CUDAJ2K_FIT_RESIZE, CUDAJ2K_FIT_RESIZE_CROP, CUDAJ2K_FIT_CROP } cudaj2k_fit;

typedef struct {
  uint32_t width, height;
  uint32_t channels; /* 1, 3 or 4 */
  cudaj2k_layout layout;
  cudaj2k_normalization normalization;
  cudaj2k_dtype dtype;
  cudaj2k_fit fit;
  /* For mean-std, each has a value for each channel. */
  const float* mean;
  size_t mean_count;
  const float* deviation;
  size_t deviation_count;
} cudaj2k_tensor_format;

/* A picture. Fields that are zero ask for nothing. */
typedef struct {
  /* A codestream, JP2 or JPH file in host memory, */
  const uint8_t* data;
  size_t size;
  /* or else a GstSample of one, or of raw video in any memory. Its metas outrank the fields below. */
  struct _GstSample* sample;
  int roi_x, roi_y, roi_width, roi_height;
  int reduce, max_layers;
  int flip_x, flip_y;
} cudaj2k_item;

typedef struct {
  void* data;    /* Device memory of the context; on the CPU backend, any. Aligned for the dtype. */
  size_t size;   /* In bytes, from `data` on. */
  size_t offset; /* Where the first item starts, in elements. */
  void* stream;  /* A CUstream, or null for the default one. */
} cudaj2k_destination;

/* Writes `count` items one after the other, once the work now on the destination's stream is done. They are
   complete when it returns. If it refuses, it has written nothing. An item that is bad becomes zeros, and is
   marked in `statuses`, which has `count` places or is null. */
CUDAJ2K_API cudaj2k_status cudaj2k_write_tensor(cudaj2k_context* context, const cudaj2k_item* items,
                                                size_t count, const cudaj2k_tensor_format* format,
                                                cudaj2k_destination destination, cudaj2k_status* statuses);

/* Lends a sample's memory, with no copy, until the tensor's deleter is called. The sample may be freed
   sooner.

   A tensor has its caps' four dimensions. A `plane` of video is rows x columns x samples, in memory's order.
   With -1, video that has several planes of one size is planes x rows x columns.

   For CUDA memory, `stream` is the CUstream of the primary context that will read it. That waits for the
   buffer's writers, and the next writer waits for what it holds when the deleter is called, so it has
   to exist until then. */
CUDAJ2K_API cudaj2k_status cudaj2k_sample_to_dlpack(struct _GstSample* sample, int plane, void* stream,
                                                    struct DLManagedTensor** tensor);

/* The GPU that holds a sample's memory, or -1 for system memory. */
CUDAJ2K_API int cudaj2k_sample_device(struct _GstSample* sample);

/* Returns how many pictures a tensor of cudaj2kmlconvert holds, and fills in up to `capacity` of their
   indices and timestamps. Either array may be null. */
CUDAJ2K_API size_t cudaj2k_sample_items(struct _GstSample* sample, uint64_t* indices, uint64_t* timestamps,
                                        size_t capacity);

/* ---- HTJ2K from a JPEG's dequantised DCT blocks ---- */

/* Owns the memory that a call's results point to. It may outlive the context. */
typedef struct cudaj2k_results cudaj2k_results;
CUDAJ2K_API void cudaj2k_release(cudaj2k_results* results);

typedef struct {
  /* In host memory: rows of blocks, each of 64 dequantised coefficients row by row, not in zigzag order. */
  const int16_t* blocks;
  /* Of blocks. They cover the component, and may go on to the end of an MCU. */
  uint32_t columns, rows;
  /* The pixels for each sample, from 1 to 4. */
  uint32_t subsampling_x, subsampling_y;
} cudaj2k_dct_component;

typedef struct {
  uint32_t width, height;
  uint32_t depth;           /* 8 or 12 */
  uint32_t component_count; /* 1 to 4. Lossy coding weighs three or four as Y, Cb, Cr and another. */
  cudaj2k_dct_component components[4];
} cudaj2k_dct_picture;

/* With both 0, each component decodes to libjpeg's accurate integer inverse DCT, exactly. */
typedef struct {
  int quality;      /* 1 to 100 */
  size_t max_bytes; /* For each codestream. */
} cudaj2k_rate;

typedef struct {
  const uint8_t* data; /* In host memory. */
  size_t size;
} cudaj2k_codestream;

/* Fills in a bare HTJ2K codestream for each of `count` pictures, of any sizes. If it refuses one, it gives
 * none. */
CUDAJ2K_API cudaj2k_status cudaj2k_dct_to_codestreams(cudaj2k_context* context,
                                                      const cudaj2k_dct_picture* pictures, size_t count,
                                                      cudaj2k_rate rate, cudaj2k_codestream* codestreams,
                                                      cudaj2k_results** results);

typedef enum {
  CUDAJ2K_WAVELET_5_3, /* Of the integer inverse DCT. Coefficients are int32_t. */
  CUDAJ2K_WAVELET_9_7  /* Of the inverse DCT in floats, not rounded. Coefficients are float. */
} cudaj2k_wavelet;

typedef enum { CUDAJ2K_MEMORY_HOST, CUDAJ2K_MEMORY_DEVICE } cudaj2k_memory;

typedef struct {
  void* data;
  size_t pitch; /* In bytes. */
  uint32_t width, height;
} cudaj2k_band;

/* For each component: LL, HL, LH and HH. */
typedef struct {
  cudaj2k_band components[4][4];
} cudaj2k_bands;

/* Fills in the first wavelet level (T.800, F.4) of each picture's samples, which are centred on zero and
   clamped to their depth. The bands are complete when it returns. A call takes at most 2^30 samples. */
CUDAJ2K_API cudaj2k_status cudaj2k_dct_to_bands(cudaj2k_context* context, const cudaj2k_dct_picture* pictures,
                                                size_t count, cudaj2k_wavelet wavelet, cudaj2k_memory memory,
                                                cudaj2k_bands* bands, cudaj2k_results** results);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size, bugprone-reserved-identifier) */

#endif
