// Stands in for Combine: only the declarations that the SwiftUI helper uses.
import Foundation

public final class AnyCancellable {}

public protocol Publisher {
    associatedtype Output
    associatedtype Failure: Error
}

extension Publisher where Failure == Never {
    public func sink(receiveValue: @escaping (Output) -> Void) -> AnyCancellable { fatalError() }
}

public final class ObservableObjectPublisher {
    public func send() {}
}

public protocol ObservableObject: AnyObject {}

extension ObservableObject {
    public var objectWillChange: ObservableObjectPublisher { fatalError() }
}

public struct NotificationPublisher: Publisher {
    public typealias Output = Notification
    public typealias Failure = Never
}

extension NotificationCenter {
    public func publisher(for name: Notification.Name) -> NotificationPublisher { fatalError() }
}
