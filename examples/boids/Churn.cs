using System;
using System.Threading;

// Threads that keep Mono's signals busy: it stops threads with them to collect, and turns a fault
// into NullReferenceException. A driver that replaces the handlers kills or hangs the program.
sealed class Churn : IDisposable {
    readonly Thread[] threads;
    volatile bool isDone;
    volatile int[] garbage, missing = null;
    int caught;

    public int Caught => caught;

    public Churn(int threadCount) {
        threads = new Thread[threadCount];
        for (int i = 0; i < threadCount; i++) {
            threads[i] = new Thread(Run) { IsBackground = true };
            threads[i].Start();
        }
    }

    void Run() {
        do {
            for (int i = 0; i < 1000; i++)
                garbage = new int[64];
            try {
                garbage[0] = missing.Length;
            } catch (NullReferenceException) {
                Interlocked.Increment(ref caught);
            }
            GC.Collect();
            Thread.Sleep(20);
        } while (!isDone);
    }

    public void Dispose() {
        isDone = true;
        foreach (Thread thread in threads)
            thread.Join();
    }
}
