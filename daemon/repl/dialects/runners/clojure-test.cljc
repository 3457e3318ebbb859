(ns calva-bd.runner
  "Runs clojure.test's tests, and sends what happens as it happens."
  (:require [calva-bd.error :as error]
            [calva-bd.failures :as failures]
            [calva-bd.runtime :as runtime]
            [clojure.test :as t]))

(defn- line-of
  "The line of the assertion in its test's file. clojure.test places an exception where it was thrown instead."
  [report test-var]
  (when-let [{:keys [file] :as facts} (meta test-var)]
    #?(:bb {:likelyLine (@error/current-line (failures/name-of test-var) file (:line report))}
       :clj (let [file-name (.getName (java.io.File. (str file)))
                  frames (concat (when (instance? Throwable (:actual report)) (.getStackTrace ^Throwable (:actual report)))
                                 (.getStackTrace (Throwable.)))]
              (first (for [^StackTraceElement frame frames :when (= file-name (.getFileName frame))]
                       {:line (@error/current-line (.getClassName frame) file (.getLineNumber frame))}))))))

(defn- problems [counters]
  (+ (:fail @counters 0) (:error @counters 0)))

(defn- announce! [{:keys [counters announced]} report]
  (let [test-var (first t/*testing-vars*)
        details? (<= (swap! announced inc) failures/max-described)]
    (runtime/emit! {:summary @counters
                    :failed (failures/name-of (last t/*testing-vars*))
                    :failure (when details?
                               (merge (failures/describe report t/*testing-vars* (t/testing-contexts-str))
                                      (line-of report test-var)))})))

(defn- announce-uncounted!
  "A reporter or test of the project's may count a failure by itself."
  [{:keys [counters announced] :as run} report]
  (dotimes [_ (- (problems counters) @announced)]
    (announce! run (merge {:message "It counted a failure by itself."} report))))

(defn- stop-if-interrupted!
  "clojure.test would take the interrupt for one test's error, and go on to the next."
  [{:keys [actual]}]
  (when (some #(#{"java.lang.InterruptedException" "java.lang.ThreadDeath"} (.getName (class %)))
              (take 20 (take-while #(instance? Throwable %) (iterate ex-cause actual))))
    (throw actual)))

(defn- handle! [{:keys [counters] :as run} own-method {kind :type :as report}]
  (case kind
    :pass (t/inc-report-counter :pass)
    (:fail :error) (do (stop-if-interrupted! report)
                       (t/inc-report-counter kind)
                       (announce! run report))
    :begin-test-var (runtime/emit! {:summary @counters :running (failures/name-of (:var report))})
    :end-test-var (announce-uncounted! run {})
    (:begin-test-ns :end-test-ns :summary) nil
    (let [printed (java.io.StringWriter.)]
      (binding [t/*test-out* printed] (own-method report))
      (if (> (problems counters) @(:announced run))
        (announce-uncounted! run (update report :message #(or (not-empty (.trim (str printed))) %)))
        (print (str printed))))))

(defn- reporter
  "A multimethod, as a library that is loaded meanwhile will add methods to it."
  [{:keys [counters] :as run} original]
  (let [multi (clojure.lang.MultiFn. "report" (constantly ::any) :default #'clojure.core/global-hierarchy)
        own-method #((get (methods multi) (:type %) original) %)]
    (defmethod multi ::any [report]
      ;; A run inside a test has counters of its own.
      (if (identical? counters t/*report-counters*) (handle! run own-method report) (own-method report)))
    multi))

(defn- run-namespace [run {lib :name :keys [interns only] :as wanted} {:keys [include exclude] :as selectors}]
  (let [n (the-ns (symbol lib))
        tests (failures/chosen (meta n) interns wanted selectors)
        all (failures/chosen nil interns nil nil)
        hook (when (and (not only) (= (count tests) (count all)) (or (seq all) (empty? include)))
               (get interns 'test-ns-hook))]
    (runtime/emit! {:namespace lib :summary @(:counters run)})
    (try
      (if hook (hook) (t/test-vars tests))
      (catch Throwable thrown
        (t/report {:type :error :actual thrown :message (str "In " (if hook "the test-ns-hook" "a fixture") " of " lib)})))
    (announce-uncounted! run {})
    {:name lib :tests (map failures/name-of tests) :unselected (- (count all) (count tests)) :hasHook (some? hook)}))

(defn run
  "Each of the namespaces is {:name, :interns, :only}."
  [namespaces selectors]
  (let [counters (ref t/*initial-report-counters*)
        run {:counters counters :announced (atom 0)}
        original (var-get #'t/report)
        multi (reporter run original)]
    (try
      (binding [t/report multi
                t/*report-counters* counters
                t/*test-out* *out*
                t/*testing-vars* ()
                t/*testing-contexts* ()
                *print-length* nil
                *print-level* nil
                *ns* (the-ns 'user)]
        {:namespaces (mapv #(run-namespace run % selectors) namespaces)
         :summary @counters})
      (finally
        (doseq [[kind method] (dissoc (methods multi) ::any)]
          (defmethod original kind [report] (method report)))))))
