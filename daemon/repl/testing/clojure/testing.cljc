(ns calva-bd.testing
  "Runs the tests of the files, without what has only been evaluated in the REPL."
  (:require [calva-bd.effects :as effects]
            [calva-bd.host :as host]
            [calva-bd.ledger :as ledger :refer [ledger]]
            [calva-bd.runner :as runner]
            [calva-bd.runtime :as runtime]
            [calva-bd.tables :as tables]))

;; The running program shares the REPL, so nothing is taken away from it. Only the tests' own calls are turned away.
(def ^:dynamic *testing?* false)

(defn- testing? []
  #?(:cljs (pos? (count (:testing-vars (cljs.test/get-current-env)))) :default *testing?*))

(defn- guard
  "A stand-in for a method that a new process would lack. There, the call would go to `fallback`, if there is one."
  [f fallback description]
  (fn [& args]
    (if-not (testing?)
      (apply f args)
      (do (runtime/emit! {:stray description})
          (if fallback (apply fallback args) (throw (ex-info (str "No such method: " description) {})))))))

(defn- strays
  "The methods and extensions that none of the namespaces has made, each as an effect that puts a guard in its place."
  [guarded namespaces]
  (let [owners (into {} (for [[n _ entry] (ledger/all-entries) slot (:slots entry)] [slot (str n)]))
        made (set (for [lib namespaces entry (get-in @ledger [:namespaces (symbol lib) :entries]) slot (:slots entry)] slot))]
    (for [sym (map symbol guarded)
          :let [v (some-> (find-ns (symbol (namespace sym))) ns-interns (get (symbol (name sym))))
                {:keys [kind target] :as place} (some-> v effects/place-of)
                table (case kind :method (methods target) :extension (host/extensions target) nil)]
          [k x] table
          :let [slot (effects/slot (assoc place :path [k]))
                description (str slot (if-let [owner (owners slot)]
                                        (str " is in " owner ", which the tests do not require")
                                        " is defined only in the REPL"))
                fallback (when (not= :default k) (get table :default))]
          :when (and (not (made slot)) (or (fn? x) (map? x)))]
      (assoc place :path [k] :old x :new (if (fn? x)
                                           (guard x fallback description)
                                           (into {} (for [[method f] x] [method (guard f nil description)])))))))

(defn- with-interns [{lib :name :as wanted}]
  (let [n (the-ns (symbol lib))
        scratch (when (seq (ledger/entries n)) (tables/own-vars n (ledger/scratch n)))
        named? (comp (set (:only wanted)) #(str lib "/" %))
        left-out (remove named? (keys scratch))]
    (assoc wanted
           :interns (apply dissoc (ns-interns n) left-out)
           :scratch (for [[sym v] scratch :when (:test (meta v))] (str lib "/" sym)))))

(defn run
  "`guarded` names multimethods and protocols whose every method should come from one of the `required` namespaces."
  [namespaces selectors {:keys [guarded required]}]
  (let [namespaces (mapv with-interns namespaces)
        guards (when (seq guarded) (vec (strays guarded required)))
        remove-guards! (fn [] (effects/undo! (filter #(identical? (:new %) (effects/current %)) guards)))
        with-scratch #(assoc % :scratch (mapcat :scratch namespaces))]
    ;; Loading the runner may have replaced it.
    (host/hierarchy)
    (effects/redo! guards)
    #?(:cljs (-> (runner/run namespaces selectors) (.then with-scratch) (.finally remove-guards!))
       :default (try (with-scratch (binding [*testing?* true] (runner/run namespaces selectors)))
                     (finally (remove-guards!))))))
