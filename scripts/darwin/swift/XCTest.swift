// Stands in for Apple's XCTest, which differs from Linux's: only what rerunning tests uses.
import Foundation

open class XCTestRun: NSObject {
    open var totalFailureCount: Int { 0 }
}

open class XCTest: NSObject {
    open var name: String { "" }
    open var testRun: XCTestRun? { nil }
    open func run() {}
}

open class XCTestSuite: XCTest {
    open var tests: [XCTest] { [] }
}

open class XCTestCase: XCTest {
    open class var defaultTestSuite: XCTestSuite { fatalError() }
    open class func setUp() {}
    open class func tearDown() {}
}

public protocol XCTestObservation: NSObjectProtocol {
    func testCase(
        _ testCase: XCTestCase, didFailWithDescription description: String,
        inFile filePath: String?, atLine lineNumber: Int)
}

open class XCTestObservationCenter: NSObject {
    open class var shared: XCTestObservationCenter { fatalError() }
    open func addTestObserver(_ testObserver: XCTestObservation) {}
    open func removeTestObserver(_ testObserver: XCTestObservation) {}
}
