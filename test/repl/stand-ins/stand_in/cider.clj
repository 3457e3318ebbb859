(ns stand-in.cider
  "Stands in for cider-nrepl, which CI cannot install, with the replies that 0.62 was seen to give."
  (:require [nrepl.middleware :refer [set-descriptor!]]
            [nrepl.misc :refer [response-for]]
            [nrepl.transport :as transport]))

(defn- reply-to [{:keys [op sym]}]
  (case op
    "cider/clojuredocs-lookup" (if (= sym "map") {:clojuredocs {:name "map" :examples ["(map inc [1])"]}} {})
    "cider/info" (if (= sym ".toString")
                   {:candidates (into {} (for [n (range 300)]
                                           [(str "java.Class" n) {:member "toString" :doc (apply str (repeat 100 "x"))}]))}
                   {:name sym :ns "user" :line 1 :file (str (.toURI (java.io.File. "src/my file.clj")))})
    nil))

(defn middleware [handler]
  (fn [msg]
    (if-let [reply (reply-to msg)]
      (transport/send (:transport msg) (response-for msg (assoc reply :status :done)))
      (handler msg))))

(set-descriptor! #'middleware {:requires #{} :expects #{} :handles {"cider/clojuredocs-lookup" {} "cider/info" {}}})
