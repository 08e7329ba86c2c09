using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Threading;

// A flock that flies on an OpenCL device while managed threads allocate and collect.
static class Boids {
    const string Usage =
        "Usage: mono boids.exe [-boids N] [-steps N] [-threads N] [-picture FILE.svg]";
    const double Tolerance = 1e-5;

    static readonly Dictionary<string, int> numbers =
        new Dictionary<string, int> { ["-boids"] = 512, ["-steps"] = 300, ["-threads"] = 3 };
    static string picture;

    static void ReadOptions(string[] words) {
        for (int i = 0; i < words.Length; i += 2) {
            int number, most = words[i] == "-threads" ? 64 : 100000;
            if (i + 1 == words.Length || (words[i] != "-picture" && !numbers.ContainsKey(words[i])))
                throw new ArgumentException($"'{words[i]}' is unknown, or needs a value\n{Usage}");
            if (words[i] == "-picture")
                picture = words[i + 1];
            else if (int.TryParse(words[i + 1], out number) && number >= 1 && number <= most)
                numbers[words[i]] = number;
            else
                throw new ArgumentException($"{words[i]} takes a whole number from 1 to {most}");
        }
    }

    static int Fly() {
        float[] now = Flock.Scatter(numbers["-boids"]);
        var frames = new List<float[]> { now };
        double worst = 0;
        var churn = new Churn(numbers["-threads"]);
        using (churn)
        using (var device = new DeviceFlock(now))
            for (int step = 0; step < numbers["-steps"] && worst <= Tolerance; step++) {
                float[] next = device.Step();
                worst = Math.Max(worst, Flock.Error(now, next));
                now = next;
                if (picture != null)
                    frames.Add(now);
            }
        if (picture != null)
            Picture.Draw(frames, picture);
        Console.WriteLine($"order: {Flock.Order(frames[0]):F2} at first, " +
                          $"{Flock.Order(now):F2} at last");
        Console.WriteLine($"meanwhile: {GC.CollectionCount(GC.MaxGeneration)} collections, " +
                          $"{churn.Caught} null references caught");
        Console.WriteLine($"largest difference from the managed reference: {worst:G2}");
        return worst <= Tolerance ? 0 : 1;
    }

    static int Main(string[] words) {
        Thread.CurrentThread.CurrentCulture = CultureInfo.InvariantCulture;
        try {
            ReadOptions(words);
            return Fly();
        } catch (Exception error) when (error is ArgumentException || error is IOException ||
                                        error is UnauthorizedAccessException ||
                                        error is OpenCLException) {
            Console.Error.WriteLine("boids: " + error.Message);
            return 1;
        }
    }
}
