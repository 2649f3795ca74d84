import AttestCoding

/// The commented files that `init` writes.
enum Starter {
    static func config(_ config: Config, sinkPorts: [Int]) -> String {
        func quoted(_ text: String) -> String { JSON.string(text).compact.text }
        return """
            // attestcheck's view of your server. After a change, run `attestcheck init` to refresh the server's settings.
            {
              version: 1,
              teamID: \(quoted(config.teamID)),
              bundleID: \(quoted(config.bundleID)),
              environment: "\(config.isProduction ? "production" : "development")",
              profile: "profile.json5",

              // Where the server's pushes arrive. For a container, add host: "host.docker.internal".
              sink: { listen: \(quoted(config.sinkListen)), sandboxPort: \(sinkPorts[0]), productionPort: \(sinkPorts[1]) },

              // The bearer secret that old builds shipped, or "none". F1 cannot hold until this is said.
              // leakedBearer: "none",

              // windows: { maxSkewSeconds: 120, challengeTTLSeconds: 300, roomIdleSeconds: 600 },
              // limits: { bodyBytes: 65536, messageBytes: 65536 },
              // timeoutSeconds: 5,

              // Optional rules, checked only where the server declares them.
              // allowedCategories: [2, 4],
              // allowedBundleVersions: ["41", "42"],
              // verifiesReceipts: true,

              // Choices that your server has made. Each is then checked at both of its edges.
              // policies: { oneKeyPerDevice: true, maxCounterAdvance: 1000, bothEnvironments: true },

              // A rule or a check that does not apply, with the reason that reports print.
              // inapplicable: { S6: "Our requests carry no timestamp." },
            }

            """
    }

    static let profile = #"""
        // How your server's requests look. As it stands, this is attestcheck's own push/room protocol.
        // To change a part of that wire, add only what differs: `attestcheck list --profile` prints all of it.
        // For another wire, delete the `extends` line and start from the example below.
        // `attestcheck run URL --dry-run` shows the requests without sending them.
        {
          version: 1,
          extends: "protocol",

          // identifiers: { deviceID: "uuid" },
          // headers: { "X-API-Key": "${env('STAGING_API_KEY')}" },

          // What the device hashes and passes to attestKey.
          // attestation: { clientData: "${challenge}" },

          // What it hashes and passes to generateAssertion, and where the result travels.
          // assertion: {
          //   clientData: "${body}",
          //   headers: { "X-Key-ID": "${base64(keyID)}", "X-Assertion": "${base64(assertion)}" },
          // },

          // operations: {
          //   challenge: { path: "/challenge", capture: { challenge: "${json('challenge')}" } },
          //   enrol: {
          //     path: "/attest",
          //     body: { keyId: "${base64(keyID)}", challenge: "${challenge}", attestation: "${base64(attestation)}" },
          //   },
          // },

          // Every protected route, with a body that it accepts again and again.
          // routes: {
          //   session: { path: "/session", body: {}, grants: { access: "${json('access_token')}" } },
          //   notes: { path: "/api/notes", assertion: false, headers: { Authorization: "Bearer ${access}" } },
          // },

          // If a refusal is not a 4xx:
          // outcomes: { refused: [{ status: 500 }, { status: 200, body: '"ok":false' }] },
        }

        """#
}
