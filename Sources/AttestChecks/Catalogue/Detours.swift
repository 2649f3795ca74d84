import AttestProfile
import AttestRunner
import AttestScenario

// Other ways to the same handler. Each check sends a forgery that the usual path refuses, by every other spelling.

extension Catalogue {
    static let detours: [Check] = [
        Check(
            "detour/assertion", .g6, for: .detour, "No other spelling of a path or method gets round the assertion.",
            detects: .pathFoldedAfterGuard, .methodFoldedAfterGuard,
            onEach: .route(that: "takes an assertion") { $0.isSigned }
        ) { call in
            call.refusedOnEachDetour(.otherKey)
        }.breaking(.f1),
        Check(
            "detour/credential", .g6, for: .detour, "No other spelling of a path or method gets round a credential.",
            detects: .pathFoldedAfterGuard, .methodFoldedAfterGuard, onEach: .credential
        ) { call in
            call.refusedOnEachDetour(call.sending(.forged(.changedEnd)))
        },
        Check(
            "detour/connect", .g6, for: .detour, "No other spelling of a room's path gets round its secret.",
            detects: .pathFoldedAfterGuard,
            onEach: .route(that: "opens a room by its secret") { $0.action == .connect && $0.has(.secret) }
        ) { call in
            call.refusedOnEachDetour(.otherSecret)
        }.breaking(.f4),
        Check(
            "detour/mac", .g6, for: .detour, "No other spelling of a path or method gets round a MAC.",
            detects: .pathFoldedAfterGuard, .methodFoldedAfterGuard,
            onEach: .route(that: "is guarded by a MAC alone") { $0.has(.mac) && !$0.isSigned && $0.action != .connect }
        ) { call in
            call.refusedOnEachDetour(.edit(.mac, .flip(0)))
        },
    ]
}

extension Call {
    /// The valid request before them shows what the handler's own reply looks like.
    fileprivate func refusedOnEachDetour(_ forgery: Change) -> [Step] {
        let detours = Detour.allCases.filter { detour in
            route.action == .connect ? !detour.respellsMethod : detour != .head || route.template.method == "GET"
        }
        return earlier + refused(with: forgery, despite: detours.map { [.detour($0)] })
    }
}
