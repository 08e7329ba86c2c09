// Dynamic programming: the edit distance from one word to each of many, with a private row.
//! param WORDS 16384 128
//! global WORDS
//! local 64
//! in uchar WORDS*48 below 4
//! in uchar 48 below 4
//! out int WORDS zeros
//! scalar int 48
#define MAX_LENGTH 64

__kernel void edit_distance(__global const uchar *words, __global const uchar *query,
                            __global int *distances, int length) {
    __global const uchar *word = words + get_global_id(0) * length;
    int row[MAX_LENGTH + 1];
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 1; i <= length; i++) {
        int diagonal = row[0];
        uchar letter = word[i - 1];
        row[0] = i;
        for (int j = 1; j <= length; j++) {
            int best = min(min(row[j], row[j - 1]) + 1, diagonal + (letter != query[j - 1]));
            diagonal = row[j];
            row[j] = best;
        }
    }
    distances[get_global_id(0)] = row[length];
}
