using System;
using System.Collections.Generic;
using System.IO;
using System.Text;

// The flight as an animated SVG, which any browser plays.
static class Picture {
    const int Size = 1000, StepsPerPoint = 4;
    const double StepsPerSecond = 30;

    static string PathOf(List<float[]> frames, int boid) {
        var points = new StringBuilder();
        for (int i = 0; i < frames.Count; i += StepsPerPoint)
            points.Append(FormattableString.Invariant(
                $"{frames[i][4 * boid] * Size:F0},{frames[i][4 * boid + 1] * Size:F0};"));
        return points.ToString().TrimEnd(';');
    }

    public static void Draw(List<float[]> frames, string path) {
        double seconds = frames.Count / StepsPerSecond;
        using (var file = new StreamWriter(path)) {
            file.WriteLine($"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {Size} {Size}'>");
            file.WriteLine("<rect width='100%' height='100%' fill='#0d1b2a'/>");
            for (int boid = 0; boid < frames[0].Length / 4; boid++) {
                int hue = 170 + boid % 60;
                file.Write($"<path d='M8,0 -6,4 -3,0 -6,-4Z' fill='hsl({hue},80%,70%)'>");
                file.Write(FormattableString.Invariant($"<animateMotion dur='{seconds:F2}s' "));
                file.WriteLine("repeatCount='indefinite' rotate='auto' calcMode='linear' " +
                               $"values='{PathOf(frames, boid)}'/></path>");
            }
            file.WriteLine("</svg>");
        }
    }
}
