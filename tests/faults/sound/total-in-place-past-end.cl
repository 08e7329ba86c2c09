kernel void accumulate(global int *totals, global int *noted, int n)
{
    int i = get_global_id(0), most = 0;
    for (int k = 0; k < n; k++)
        most = max(most, totals[i]++); // FAULT
    noted[i] = most;
}
