#import <Foundation/Foundation.h>

@interface Menu : NSObject {
    NSArray *dishes;
    int orderCount;
}

/* The dishes are numbered from 1. */
- (void)show;
- (void)order:(int)number;

@end
