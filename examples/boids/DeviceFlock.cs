using System;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;

class OpenCLException : Exception {
    public OpenCLException(string call, int status)
        : base(call + " failed with OpenCL error " + status) { }
}

// A flock on the first device of the first OpenCL platform.
sealed class DeviceFlock : IDisposable {
    const string Library = "libOpenCL.so.1";
    const ulong AllDevices = 0xFFFFFFFF, CopyHostPointer = 1 << 5;

    [DllImport(Library)] static extern int clGetPlatformIDs(
        uint capacity, out IntPtr platform, IntPtr count);
    [DllImport(Library)] static extern int clGetDeviceIDs(
        IntPtr platform, ulong type, uint capacity, out IntPtr device, IntPtr count);
    [DllImport(Library)] static extern IntPtr clCreateContext(
        IntPtr properties, uint count, ref IntPtr device, IntPtr notify, IntPtr data,
        out int status);
    [DllImport(Library)] static extern IntPtr clCreateCommandQueue(
        IntPtr context, IntPtr device, ulong properties, out int status);
    [DllImport(Library)] static extern IntPtr clCreateProgramWithSource(
        IntPtr context, uint count, string[] sources, IntPtr lengths, out int status);
    [DllImport(Library)] static extern int clBuildProgram(
        IntPtr program, uint count, ref IntPtr device, string options, IntPtr notify, IntPtr data);
    [DllImport(Library)] static extern IntPtr clCreateKernel(
        IntPtr program, string name, out int status);
    [DllImport(Library)] static extern IntPtr clCreateBuffer(
        IntPtr context, ulong flags, IntPtr size, float[] content, out int status);
    [DllImport(Library)] static extern int clSetKernelArg(
        IntPtr kernel, uint index, IntPtr size, ref IntPtr value);
    [DllImport(Library)] static extern int clEnqueueNDRangeKernel(
        IntPtr queue, IntPtr kernel, uint dimensions, IntPtr offset, ref IntPtr size,
        IntPtr localSize, uint waitCount, IntPtr waits, IntPtr done);
    [DllImport(Library)] static extern int clEnqueueReadBuffer(
        IntPtr queue, IntPtr buffer, uint isBlocking, IntPtr offset, IntPtr size,
        [Out] float[] content, uint waitCount, IntPtr waits, IntPtr done);
    [DllImport(Library)] static extern int clReleaseMemObject(IntPtr buffer);
    [DllImport(Library)] static extern int clReleaseKernel(IntPtr kernel);
    [DllImport(Library)] static extern int clReleaseProgram(IntPtr program);
    [DllImport(Library)] static extern int clReleaseCommandQueue(IntPtr queue);
    [DllImport(Library)] static extern int clReleaseContext(IntPtr context);

    static readonly IntPtr None = IntPtr.Zero;
    readonly IntPtr context, queue, program, kernel, sizeBytes;
    readonly IntPtr[] buffers = new IntPtr[2];
    readonly int length;

    static void Check(string call, int status) {
        if (status != 0)
            throw new OpenCLException(call, status);
    }

    static string ReadSource() {
        var assembly = Assembly.GetExecutingAssembly();
        using (var reader = new StreamReader(assembly.GetManifestResourceStream("flock.cl")))
            return reader.ReadToEnd();
    }

    public DeviceFlock(float[] flock) {
        int status;
        IntPtr platform, device;
        length = flock.Length;
        sizeBytes = (IntPtr)(length * sizeof(float));
        Check("clGetPlatformIDs", clGetPlatformIDs(1, out platform, None));
        Check("clGetDeviceIDs", clGetDeviceIDs(platform, AllDevices, 1, out device, None));
        context = clCreateContext(None, 1, ref device, None, None, out status);
        Check("clCreateContext", status);
        queue = clCreateCommandQueue(context, device, 0, out status);
        Check("clCreateCommandQueue", status);
        program = clCreateProgramWithSource(context, 1, new[] { ReadSource() }, None, out status);
        Check("clCreateProgramWithSource", status);
        Check("clBuildProgram",
              clBuildProgram(program, 1, ref device, Flock.BuildOptions, None, None));
        kernel = clCreateKernel(program, "flock", out status);
        Check("clCreateKernel", status);
        for (int i = 0; i < buffers.Length; i++) {
            buffers[i] = clCreateBuffer(context, CopyHostPointer, sizeBytes, flock, out status);
            Check("clCreateBuffer", status);
        }
    }

    // The read blocks, since the collector may move the array once the call has returned.
    public float[] Step() {
        var next = new float[length];
        var count = (IntPtr)(length / 4);
        for (uint i = 0; i < buffers.Length; i++)
            Check("clSetKernelArg", clSetKernelArg(kernel, i, (IntPtr)IntPtr.Size, ref buffers[i]));
        Check("clEnqueueNDRangeKernel",
              clEnqueueNDRangeKernel(queue, kernel, 1, None, ref count, None, 0, None, None));
        Check("clEnqueueReadBuffer",
              clEnqueueReadBuffer(queue, buffers[1], 1, None, sizeBytes, next, 0, None, None));
        Array.Reverse(buffers);
        return next;
    }

    public void Dispose() {
        foreach (IntPtr buffer in buffers)
            clReleaseMemObject(buffer);
        clReleaseKernel(kernel);
        clReleaseProgram(program);
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
    }
}
