;; Runs the tests of namespaces, given as [name interns] pairs; with `only`, just the vars of those names.
(fn [namespaces only]
  (let [state (atom {:summary {:test 0 :pass 0 :fail 0 :error 0} :failures []})
        current (atom nil)
        show (fn [x] (binding [*print-length* 100 *print-level* 10] (pr-str x)))
        name-of (fn [v] (str (:ns (meta v)) "/" (:name (meta v))))
        chosen (fn [interns]
                 (sort-by (comp :line meta)
                          (filter #(and (:test (meta %)) (or (empty? only) (only (name-of %)))) (vals interns))))
        ;; clojure.test places an exception where it was thrown, which is seldom the test's file.
        line-of-call (fn [thrown file]
                       #?(:bb nil
                          :cljs nil
                          :clj (when (instance? Throwable thrown)
                                 (first (for [^StackTraceElement f (.getStackTrace ^Throwable thrown)
                                              :when (= (.getFileName f) (.getName (java.io.File. (str file))))]
                                          (.getLineNumber f))))))
        failure (fn [m]
                  (let [{:keys [file line]} (meta @current)
                        actual (:actual m)
                        in-own-file? (and file (:file m) (.endsWith (str file) (str (:file m))))]
                    {:var (some-> @current name-of)
                     :file file
                     :line (or (when in-own-file? (:line m)) (line-of-call actual file) line)
                     :expected (when (:expected m) (show (:expected m)))
                     :actual (if (instance? #?(:cljs js/Error :default Throwable) actual) (str actual) (show actual))
                     :message (apply str (interpose ": " (remove #(empty? (str %))
                                                                 [#?(:cljs (cljs.test/testing-contexts-str)
                                                                     :default (clojure.test/testing-contexts-str))
                                                                  (:message m)])))}))
        record (fn [{kind :type :as m}]
                 (case kind
                   :begin-test-var (do (reset! current (:var m)) (swap! state update-in [:summary :test] inc))
                   (:pass :fail :error) (swap! state update-in [:summary kind] inc)
                   nil)
                 (when (and (#{:fail :error} kind) (< (count (:failures @state)) 200))
                   (swap! state update :failures conj (failure m))))]
    (swap! state assoc :missing (vec (remove (set (map name-of (mapcat (comp chosen second) namespaces))) only)))
    #?(:cljs
       (let [fixtures (fn [var-name]
                        (into {} (for [[n interns] namespaces :let [v (get interns var-name)] :when v] [n @v])))]
         ;; Asynchronous tests end later; the daemon reads their state from here.
         (aset js/globalThis "calvaBdTests" state)
         (doseq [kind [:pass :fail :error :begin-test-var :end-test-var :end-test-vars]]
           (defmethod cljs.test/report [:calva-bd/reporter kind] [m] (record m)))
         (cljs.test/set-env! (assoc (cljs.test/empty-env)
                                    :reporter :calva-bd/reporter
                                    :once-fixtures (fixtures 'cljs-test-once-fixtures)
                                    :each-fixtures (fixtures 'cljs-test-each-fixtures)))
         (cljs.test/run-block (concat (mapcat #(cljs.test/test-vars-block (chosen (second %))) namespaces)
                                      [(fn [] (cljs.test/clear-env!) (swap! state assoc :done true))])))
       :default
       (binding [clojure.test/report record
                 *ns* (the-ns 'user)]
         (doseq [[n interns] namespaces]
           (reset! current nil)
           (try
             (if (and (empty? only) (get interns 'test-ns-hook))
               (clojure.test/test-ns n)
               (clojure.test/test-vars (chosen interns)))
             (catch Exception e (record {:type :error :actual e :message (str "In a fixture of " n)}))))
         (swap! state assoc :done true)))
    @state))
