;; Waits for an interrupted evaluation to end. nREPL says "interrupted" at once and moves the session to a new
;; thread of the same name, while the old one may run on.
(fn [session-id]
  (let [me (Thread/currentThread)
        thread-name (if session-id (str "nREPL-session-" session-id) (.getName me))
        evaluating? (fn [^Thread t]
                      (some #(.contains (.getClassName ^StackTraceElement %) "interruptible_eval") (.getStackTrace t)))
        threads (doall (filter (fn [^Thread t] (and (not= t me) (= thread-name (.getName t)) (evaluating? t)))
                               (keys (Thread/getAllStackTraces))))
        ended? (fn [ms] (every? (fn [^Thread t] (.join t (long ms)) (not (.isAlive t))) threads))]
    (or (ended? 1000)
        (try
          (run! #(clojure.lang.Reflector/invokeNoArgInstanceMember % "stop" false) threads)
          (ended? 500)
          ;; From Java 20 only nREPL's own agent can stop a thread, which it does after five seconds.
          (catch Exception _
            (and (some? (System/getProperty "jdk.attach.allowAttachSelf")) (ended? 5000)))))))
