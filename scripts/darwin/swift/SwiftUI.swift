// Stands in for SwiftUI: only the declarations that the helper uses, isolated as in Xcode 16.
import Combine

@MainActor @preconcurrency
public protocol View {
    associatedtype Body: View
    var body: Body { get }
}

extension Never: View {
    public var body: Never { fatalError() }
}

public struct AnyView: View {
    public init<Content: View>(_ view: Content) {}
    public var body: Never { fatalError() }
}

public protocol DynamicProperty {}

@MainActor @preconcurrency @propertyWrapper
public struct ObservedObject<Object: ObservableObject>: DynamicProperty {
    public var wrappedValue: Object
    public init(wrappedValue: Object) { self.wrappedValue = wrappedValue }
}
