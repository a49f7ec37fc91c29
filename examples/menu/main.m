/* Takes orders from stdin. It knows nothing of Faultline. */
#import "Menu.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    Menu *menu = [[Menu new] autorelease];
    [menu show];
    for (char line[80]; fgets(line, sizeof line, stdin);) {
        [menu order:atoi(line)];
    }
    [pool drain];
    return 0;
}
