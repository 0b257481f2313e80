/* Decodes a file to a 64 x 48 PPM picture with the C library: thumbnail x.jph > x.ppm
 *
 *   cc thumbnail.c -o thumbnail $(pkg-config --cflags --libs cudaj2k)
 */
#include <cudaj2k.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 64, HEIGHT = 48, CHANNELS = 3 };

static void fail(const char* why) {
  fprintf(stderr, "thumbnail: %s\n", why);
  exit(EXIT_FAILURE);
}

static uint8_t* read_file(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  if (file == NULL || fseek(file, 0, SEEK_END) != 0) fail("cannot open the file");
  *size = (size_t)ftell(file);
  rewind(file);
  uint8_t* bytes = malloc(*size);
  if (bytes == NULL || fread(bytes, 1, *size, file) != *size) fail("cannot read the file");
  fclose(file);
  return bytes;
}

int main(int argc, char** argv) {
  if (argc != 2) fail("name one JPEG 2000 file");
  size_t size = 0;
  uint8_t* bytes = read_file(argv[1], &size);
  const cudaj2k_item item = {.data = bytes, .size = size};
  const cudaj2k_tensor_format format = {.width = WIDTH,
                                        .height = HEIGHT,
                                        .channels = CHANNELS,
                                        .layout = CUDAJ2K_LAYOUT_NHWC,
                                        .normalization = CUDAJ2K_NORMALIZATION_INTEGER,
                                        .dtype = CUDAJ2K_DTYPE_UINT8,
                                        .fit = CUDAJ2K_FIT_RESIZE_CROP};
  /* With CUDAJ2K_BACKEND_CUDA, this would come from cudaMalloc. */
  uint8_t pixels[HEIGHT][WIDTH][CHANNELS];
  const cudaj2k_destination destination = {.data = pixels, .size = sizeof pixels};

  cudaj2k_context* context = NULL;
  if (cudaj2k_open(CUDAJ2K_BACKEND_CPU, 0, &context) != CUDAJ2K_OK ||
      cudaj2k_write_tensor(context, &item, 1, &format, destination, NULL) != CUDAJ2K_OK)
    fail(cudaj2k_last_error());
  cudaj2k_close(context);
  free(bytes);

  printf("P6\n%d %d\n255\n", WIDTH, HEIGHT);
  return fwrite(pixels, sizeof pixels, 1, stdout) == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
