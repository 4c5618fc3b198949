/* What the code in cores/ calls once it has a stack. */
#ifndef STARTUP_H
#define STARTUP_H

/* Sets up the variables, and runs main. */
_Noreturn void start(void);

_Noreturn void halt(void);

#endif
