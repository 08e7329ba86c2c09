using System;
using System.Globalization;

// The rules of the flock in managed code, which the device's results are checked against. A flock
// is four floats for each boid, as in flock.cl.
static class Flock {
    const double Sight = 0.09, Room = 0.025, Margin = 0.12, Speed = 0.008;
    const double Cohesion = 0.012, Alignment = 0.2, Separation = 0.05, Turning = 0.02, Pacing = 0.2;

    public static string BuildOptions => string.Format(
        CultureInfo.InvariantCulture,
        "-DSIGHT={0}f -DROOM={1}f -DMARGIN={2}f -DSPEED={3}f -DCOHESION={4}f -DALIGNMENT={5}f " +
        "-DSEPARATION={6}f -DTURNING={7}f -DPACING={8}f",
        Sight, Room, Margin, Speed, Cohesion, Alignment, Separation, Turning, Pacing);

    public static float[] Scatter(int count) {
        var random = new Random(1);
        var flock = new float[4 * count];
        for (int i = 0; i < flock.Length; i += 4) {
            double heading = 2 * Math.PI * random.NextDouble();
            flock[i] = (float)random.NextDouble();
            flock[i + 1] = (float)random.NextDouble();
            flock[i + 2] = (float)(Speed * Math.Cos(heading));
            flock[i + 3] = (float)(Speed * Math.Sin(heading));
        }
        return flock;
    }

    static double Nearness(float[] flock, int one, int other, double reach) {
        double x = flock[other] - flock[one], y = flock[other + 1] - flock[one + 1];
        return Math.Max(1 - (x * x + y * y) / (reach * reach), 0);
    }

    static double[] StepOne(float[] now, int self) {
        double company = 0;
        double[] pull = new double[2], velocity = { now[self + 2], now[self + 3] };
        for (int other = 0; other < now.Length; other += 4) {
            double seen = Nearness(now, self, other, Sight);
            company += seen;
            for (int axis = 0; axis < 2 && seen > 0; axis++) {
                double apart = now[other + axis] - now[self + axis];
                double faster = now[other + axis + 2] - now[self + axis + 2];
                pull[axis] += seen * (Cohesion * apart + Alignment * faster);
                velocity[axis] -= Separation * Nearness(now, self, other, Room) * apart;
            }
        }
        for (int axis = 0; axis < 2; axis++) {
            double inside = Math.Min(Math.Max(now[self + axis], Margin), 1 - Margin);
            velocity[axis] += pull[axis] / company - Turning * (now[self + axis] - inside);
        }
        double speed = Math.Sqrt(velocity[0] * velocity[0] + velocity[1] * velocity[1]);
        double scale = 1 + Pacing * (1 - Math.Min(speed / Speed, 3));
        double vx = scale * velocity[0], vy = scale * velocity[1];
        return new[] { now[self] + vx, now[self + 1] + vy, vx, vy };
    }

    // How far `next` is from one step after `now`. A flock is chaotic, so whole runs could not be
    // compared: rounding alone would part them.
    public static double Error(float[] now, float[] next) {
        double worst = 0;
        for (int self = 0; self < now.Length; self += 4) {
            double[] expected = StepOne(now, self);
            for (int i = 0; i < 4; i++)
                worst = Math.Max(worst, Math.Abs(next[self + i] - expected[i]));
        }
        return worst;
    }

    // The mean cosine between neighbours' headings: 0 for a scatter and 1 for a perfect flock.
    public static double Order(float[] flock) {
        double sum = 0, weights = 0;
        for (int one = 0; one < flock.Length; one += 4)
            for (int other = 0; other < one; other += 4) {
                double weight = Nearness(flock, one, other, Sight);
                weights += weight;
                sum += weight * Math.Cos(Math.Atan2(flock[one + 3], flock[one + 2]) -
                                         Math.Atan2(flock[other + 3], flock[other + 2]));
            }
        return weights > 0 ? sum / weights : 0;
    }
}
