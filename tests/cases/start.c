/* Entry point for the -nostdlib builds. */
int main(int, char **);
void _start(void)
{
    for (;;)
        main(1, 0);
}
