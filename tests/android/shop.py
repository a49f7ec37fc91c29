"""A mapping in R8's form, and a crash of the build that it describes."""

from uuid import NAMESPACE_DNS, uuid5

R8_ID = "5f" * 32
MAPPING = f"""\
# compiler: R8
# {{"id":"com.android.tools.r8.mapping","version":"2.2"}}
# pg_map_id: {R8_ID}
shop.Cart -> a.a:
# {{"id":"sourceFile","fileName":"Cart.kt"}}
    int count -> a
    1:3:int shop.Prices.of(shop.Item):20:22 -> a
    1:3:int total():11 -> a
    4:4:int shop.Item.weight():7:7 -> a
    4:4:int total():12 -> a
      # {{"id":"com.android.tools.r8.rewriteFrame",\
"conditions":["throws(Ljava/lang/NullPointerException;)"],"actions":["removeInnerFrames(1)"]}}
    5:5:int total():0:0 -> a
      # {{"id":"com.android.tools.r8.outlineCallsite","positions":{{"1":6,"2":7}}}}
    6:6:int total():14:14 -> a
    7:7:int total():15:15 -> a
    void add(shop.Item,int[]) -> b
    void clear() -> b
shop.Item -> a.b:
shop.Prices -> R8$$REMOVED$$CLASS$$0:
# {{"id":"sourceFile","fileName":"Pricing.kt"}}
shop.SoldOut -> a.c:
shop.Cart$$ExternalSyntheticOutline0 -> a.d:
    1:2:int m():0:1 -> a
      # {{"id":"com.android.tools.r8.outline"}}
shop.Screen$$ExternalSyntheticLambda0 -> a.e:
# {{"id":"sourceFile","fileName":"R8$$SyntheticClass"}}
    0:9:void shop.Screen.pay():31:31 -> run
    0:9:void run():0 -> run
      # {{"id":"com.android.tools.r8.synthesized"}}
"""
UUID = str(uuid5(uuid5(NAMESPACE_DNS, "guardsquare.com"), MAPPING))

STACK = """\
a.c: no stock
\tat a.a.a(SourceFile:2)
\tat a.e.run(SourceFile:4)
\tat android.os.Looper.loop(Looper.java:288)
"""
RETRACED = """\
shop.SoldOut: no stock
\tat shop.Prices.of(Pricing.kt:21)
\tat shop.Cart.total(Cart.kt:11)
\tat shop.Screen.pay(Screen.java:31)
\tat android.os.Looper.loop(Looper.java:288)
"""

FRAMES = [
    {"module": "android.os.Looper", "function": "loop", "lineno": 288},
    {"module": "a.e", "function": "run", "filename": "SourceFile", "lineno": 4},
    {"module": "a.a", "function": "a", "filename": "SourceFile", "lineno": 2},
]


def event_of(uuid: str) -> dict[str, object]:
    exception = {"type": "c", "module": "a", "value": "no stock", "stacktrace": {"frames": FRAMES}}
    return {
        "platform": "java",
        "exception": {"values": [exception]},
        "debug_meta": {"images": [{"type": "proguard", "uuid": uuid}]},
    }
