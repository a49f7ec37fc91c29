/* This has a bug, which docs/tutorial.md finds and mends while the app runs. */
#import "Menu.h"

#include <stdio.h>

@implementation Menu

- (id)init {
    if ((self = [super init])) {
        dishes = [[NSArray alloc] initWithObjects:@"soup", @"salad", @"pie", nil];
    }
    return self;
}

- (void)dealloc {
    [dishes release];
    [super dealloc];
}

- (void)show {
    for (int i = 0; i < (int)[dishes count]; i++) {
        printf("%d %s, ", i + 1, [[dishes objectAtIndex:i] UTF8String]);
    }
    puts("which will it be?");
}

- (void)order:(int)number {
    if (number < 1 || number > (int)[dishes count]) {
        [self show];
        return;
    }
    NSString *dish = [dishes objectAtIndex:number];
    printf("order %d: %s\n", ++orderCount, dish ? [dish UTF8String] : "nothing");
}

@end
