#if canImport(SwiftUI)
    import Combine
    import Foundation
    import SwiftUI

    #if DEBUG
        private final class Reloads: ObservableObject {
            static let shared = Reloads()
            private var subscription: AnyCancellable?

            init() {
                subscription = NotificationCenter.default.publisher(for: HotReload.didReload)
                    .sink { [weak self] _ in self?.objectWillChange.send() }
            }
        }
    #endif

    /// Makes a view draw itself again after each reload: `@ObservesReload var reloads`.
    @propertyWrapper
    public struct ObservesReload: DynamicProperty {
        #if DEBUG
            @ObservedObject private var reloads = Reloads.shared
        #endif

        public init() {}

        public var wrappedValue: UInt64 { HotReload.count }
    }

    extension View {
        /// Ends a `body`, so that edits leave the type behind its `some View` as it is.
        public func reloadable() -> some View {
            #if DEBUG
                return AnyView(self)
            #else
                return self
            #endif
        }
    }
#endif
