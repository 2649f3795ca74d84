import AttestFaults

/// The reference server's routes beside the protocol's. The checks that are played route by route are proved on them.
package enum SessionProfile {
    static let signedRoutes = #"""
            session: {
              method: "POST", path: "/session",
              grants: { access: "${json('access_token')}", refresh: "${json('refresh_token')}" },
            },
            redeem: { path: "/redeem", body: { code: "${hex(random(8))}" } },
        """#

    static let logins = #"""
        setUp: { install: { method: "POST", path: "/accounts", grants: { account: "${json('account')}" } } },
        operations: {
          enrol: { path: "/accounts/attest", headers: { "X-Account": "${account}" } },
          connect: { path: "/chats/${url(roomID)}/socket", headers: { Authorization: "Bearer ${access}" } },
          send: { body: { author: "${authorID}", text: "${text}" } },
        },
        routes: {
          session: { method: "POST", path: "/session", grants: { access: "${json('access_token')}" } },
          logOut: {
            method: "DELETE", path: "/session", assertion: false, headers: { Authorization: "Bearer ${access}" },
            revokes: ["access"],
          },
        }
        """#

    package static let text = #"""
        {
          version: 1,
          extends: "protocol",
          values: {
            apiKey: "\#(Fault.apiKey)",
            routeText: "${path}|${base64url(sha256(body))}|${timestamp}|${nonce}",
          },
          routes: {
        \#(signedRoutes)
            refresh: {
              method: "POST", path: "/session/refresh", assertion: false, headers: { "X-Refresh-Token": "${refresh}" },
              grants: { access: "${json('access_token')}" },
            },
            logOut: {
              method: "POST", path: "/session/end", assertion: false,
              headers: { Authorization: "Bearer ${access}", "X-Refresh-Token": "${refresh}" },
              revokes: ["access", "refresh"],
            },
            longSession: {
              method: "POST", path: "/session/long", grants: { renewal: "${json('renewal')}" }, once: "until-next",
            },
            renew: {
              method: "POST", path: "/session/renew", assertion: false, headers: { "X-Renewal": "${renewal}" },
              grants: { renewal: "${json('renewal')}" }, once: "until-next",
            },
            addNote: {
              path: "/notes", assertion: false, headers: { Authorization: "Bearer ${access}" },
              body: { text: "${mark}" }, capture: { note: "${json('id')}" }, witness: "listNotes",
            },
            readNote: { path: "/notes/${note}/text", assertion: false, headers: { Authorization: "Bearer ${access}" } },
            addLine: {
              path: "/notes/${note}/text", headers: { "X-Access-Token": "${access}" },
              body: { text: "${mark}" }, witness: "readNote",
            },
            deleteNote: {
              method: "DELETE", path: "/notes/${note}/text", assertion: false,
              headers: { Authorization: "Bearer ${access}" },
            },
            listNotes: { path: "/notes", assertion: false, headers: { Authorization: "Bearer ${access}" } },
            account: { path: "/account", assertion: false, headers: { Authorization: "Bearer ${access}" } },
            status: { path: "/status", assertion: false, headers: { "X-API-Key": "${credential(apiKey)}" } },
            ticket: {
              method: "POST", path: "/rooms/${url(roomID)}/ticket", assertion: false,
              \#(macHeaders(key: "secret")),
              grants: { ticket: "${json('ticket')}" }, once: true,
            },
            history: { path: "/rooms/${url(roomID)}/history", assertion: false, query: { ticket: "${ticket}" } },
            score: {
              path: "/games/${url(credID)}/score", assertion: false, body: { points: 7 },
              \#(macHeaders(key: "secret")),
            },
            feedback: {
              path: "/feedback", assertion: false, body: { stars: 5 },
              \#(macHeaders(key: "apiKey")),
            },
          },
        }
        """#

    private static func macHeaders(key: String) -> String {
        """
        headers: {
                "X-Timestamp": "${timestamp}", "X-Nonce": "${nonce}",
                "X-Signature": "${base64url(hmac(\(key), routeText))}",
              }
        """
    }
}
