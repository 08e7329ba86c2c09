/* A picture of power, with frequency rising to the right and time running down. */
#include <math.h>
#include <png.h>
#include <stdlib.h>

#include "multibeam.h"

enum { POOLED_BINS = 2, WIDTH = WATERFALL_BINS / POOLED_BINS };
enum { HEIGHT = SAMPLE_COUNT / WATERFALL_BINS };
#define FULL_POWER 14.0F

static png_byte shade(float level)
{
    return (png_byte)(255 * fminf(fmaxf(level, 0), 1));
}

void waterfall_draw(const float *power, const char *path)
{
    static png_byte pixels[HEIGHT][WIDTH][3];
    for (size_t y = 0; y < HEIGHT; y++)
        for (size_t x = 0; x < WIDTH; x++) {
            /* A spectrum has its negative frequencies last. */
            const float *bins = &power[y * WATERFALL_BINS + (x + WIDTH / 2) % WIDTH * POOLED_BINS];
            float level = fmaxf(bins[0], bins[1]) / FULL_POWER;
            pixels[y][x][0] = shade(2.5F * level - 1);
            pixels[y][x][1] = shade(1.6F * level - 0.5F);
            pixels[y][x][2] = shade(0.1F + fminf(1.2F * level, 1.2F - level));
        }
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGB};
    if (!png_image_write_to_file(&image, path, 0, pixels, 0, NULL))
        fail("cannot write '%s': %s", path, image.message);
}
